#pragma once

#include <string>
#include <vector>

#include "fe/cluster/backend.h"

namespace trawl::fe {

struct Placeable {
  std::string key;               // names it from query to query
  std::vector<std::string> ips;  // of the hosts that hold a copy
};

// The position in `backends`, which is not empty, of the one that reads each item: a backend beside a copy if there is
// one, and among those the one with the least to read. The same input gives the same answer.
std::vector<size_t> Place(const std::vector<Placeable>& items, const std::vector<Backend>& backends);

}  // namespace trawl::fe
