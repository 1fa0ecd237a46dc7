#pragma once

#include <string>
#include <vector>

#include "core/base/daemon.h"
#include "core/base/memory.h"

namespace trawl {

// What the queries of one daemon share.
struct QueryResources {
  std::shared_ptr<MemoryAccount> memory;
  std::string spill_folder;  // empty where nothing may spill
};

// The settings that both daemons have for them.
struct ResourceOptions {
  int memory_megabytes = 0;
  std::string spill_folder = "spill";

  // These, after `others`.
  std::vector<Setting> AddedTo(std::vector<Setting> others);
  // By default, queries get most of the machine's memory, less `bytes_set_aside`. Fails if it could not spill.
  QueryResources Open(int64_t bytes_set_aside = 0) const;
};

}  // namespace trawl
