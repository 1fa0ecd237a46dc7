#include "fe/olap/move_planner.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <random>

namespace trawl::fe {
namespace {

RC_GTEST_PROP(MovePlanner, ComesToAnEndWithEachFamilyEvenAndNoneOnALeavingBackend, (uint64_t seed)) {
  std::mt19937_64 random(seed);
  constexpr int64_t kLeaving = 1;
  const std::set<int64_t> targets = {2, 3, 4, 5, 6};
  std::vector<MovableFamily> families(1 + random() % 6);
  for (size_t family = 0; family < families.size(); ++family) {
    const size_t replicas = 1 + random() % 3;
    const auto tablets = static_cast<int64_t>(1 + random() % 4);
    for (size_t bucket = 0, buckets = 1 + random() % 12; bucket < buckets; ++bucket) {
      std::vector<int64_t> backends = {kLeaving, 2, 3, 4};
      std::ranges::shuffle(backends, random);
      backends.resize(replicas);
      families[family].push_back({{{static_cast<int64_t>(family)}, 0, bucket}, backends, tablets});
    }
  }

  for (int round = 0;; ++round) {
    RC_ASSERT(round < 200);
    const std::vector<ReplicaMove> moves = PlanMoves(families, targets, targets, 5);
    if (moves.empty()) break;
    for (const ReplicaMove& move : moves) {
      std::vector<int64_t>& backends = families[move.tables[0]][move.bucket].backends;
      RC_ASSERT(std::ranges::count(backends, move.from) == 1 && std::ranges::count(backends, move.to) == 0);
      std::ranges::replace(backends, move.from, move.to);
    }
  }
  for (const MovableFamily& family : families) {
    std::vector<int> held(7);
    for (const Movable& movable : family) {
      for (const int64_t backend : movable.backends) ++held[backend];
    }
    const auto [least, most] = std::ranges::minmax(std::span(held).subspan(2));
    RC_ASSERT(held[kLeaving] == 0 && most - least <= 1);
  }
}

}  // namespace
}  // namespace trawl::fe
