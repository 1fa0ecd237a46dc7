#include "fe/catalog/persistent_map.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

namespace trawl::fe {
namespace {

RC_GTEST_PROP(PersistentMap, EveryOldCopyStaysAsItWas, (const std::vector<std::pair<uint8_t, int>>& changes)) {
  std::vector<std::pair<PersistentMap<int>, std::map<std::string, int>>> versions(1);
  for (const auto& [number, value] : changes) {
    auto [map, model] = versions.back();
    const std::string key = std::to_string(number % 32);
    if (value % 3 == 0) {
      map.Erase(key);
      model.erase(key);
    } else {
      map.Put(key, model[key] = value);
    }
    versions.emplace_back(map, model);
  }
  for (const auto& version : versions) {
    std::vector<std::pair<std::string, int>> listed;
    version.first.ForEach([&](const std::string& key, int) { listed.emplace_back(key, *version.first.Find(key)); });
    RC_ASSERT(listed == decltype(listed)(version.second.begin(), version.second.end()));
  }
}

}  // namespace
}  // namespace trawl::fe
