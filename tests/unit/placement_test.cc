#include "fe/cluster/placement.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace trawl::fe {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

const std::vector<Backend> kBackends = {{1, {}, {"a"}}, {2, {}, {"a"}}, {3, {}, {"b"}}};

std::vector<int> Loads(const std::vector<std::vector<std::string>>& hosts) {
  std::vector<Placeable> items;
  items.reserve(hosts.size());
  for (const std::vector<std::string>& ips : hosts) items.push_back({std::to_string(items.size()), ips});
  std::vector<int> loads(kBackends.size());
  for (const size_t backend : Place(items, kBackends)) ++loads[backend];
  return loads;
}

TEST(Placement, SpreadsRemoteShardsEvenly) { EXPECT_THAT(Loads({7, {"far"}}), UnorderedElementsAre(3, 2, 2)); }

TEST(Placement, PrefersTheSameHostToAnEvenLoad) { EXPECT_THAT(Loads({4, {"a"}}), ElementsAre(2, 2, 0)); }

TEST(Placement, UsesReplicasToEvenOut) {
  EXPECT_THAT(Loads({{"a", "b"}, {"a", "b"}, {"a", "b"}, {"a", "b"}, {"b"}, {"b"}}), ElementsAre(2, 2, 2));
}

}  // namespace
}  // namespace trawl::fe
