#include "core/exec/query_resources.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "core/base/error.h"
#include "core/base/file.h"

namespace trawl {
namespace {

int64_t MachineBytes() {
  const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  int64_t of_container = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> of_container ? std::min(physical, of_container) : physical;
}

}  // namespace

std::vector<Setting> ResourceOptions::AddedTo(std::vector<Setting> others) {
  others.push_back({"mem_limit_megabytes", &memory_megabytes, "Memory for all queries; 0 to go by the machine's", 0});
  others.push_back({"spill_dir", &spill_folder, "Folder for rows that do not fit in memory"});
  return others;
}

QueryResources ResourceOptions::Open(int64_t bytes_set_aside) const {
  try {
    OpenFolder(spill_folder);
    const File trial(spill_folder, O_TMPFILE | O_RDWR);
  } catch (const std::exception& error) {
    Fail(ErrorCode::kOther, "{}; set spill_dir to a folder on a local disk", error.what());
  }
  const int64_t machine = MachineBytes();
  const int64_t limit =
      memory_megabytes > 0 ? int64_t{memory_megabytes} << 20 : std::max(machine * 3 / 4 - bytes_set_aside, machine / 4);
  return {std::make_shared<MemoryAccount>(limit), spill_folder};
}

}  // namespace trawl
