#include "fe/olap/move_planner.h"

#include <algorithm>
#include <map>
#include <optional>

namespace trawl::fe {
namespace {

using Counts = std::map<int64_t, int64_t>;  // by backend

class MovePlanner {
 public:
  MovePlanner(const std::vector<MovableFamily>& families, const std::set<int64_t>& targets, size_t most)
      : targets_(targets), most_(most) {
    for (const MovableFamily& family : families) {
      for (const Movable& movable : family) {
        for (const int64_t backend : movable.backends) tablets_[backend] += movable.tablets;
      }
    }
  }

  std::vector<ReplicaMove>& moves() { return moves_; }

  void Evacuate(MovableFamily& family, const std::set<int64_t>& kept) {
    Count(family);
    for (Movable& movable : family) {
      const auto from = std::ranges::find_if(
          movable.backends, [&](int64_t backend) { return !kept.contains(backend) || backend == movable.ailing; });
      if (from == movable.backends.end() || !movable.has_source || moves_.size() == most_) continue;
      if (const std::optional<int64_t> to = Emptiest(movable.backends)) Move(movable, *from, *to);
    }
  }

  // Reads go to first replicas, so a first round moves those alone, or else all but those.
  void Even(MovableFamily& family) {
    Count(family);
    for (const bool minds_firsts : {true, false}) {
      for (Movable& movable : family) {
        const std::optional<int64_t> to = Emptiest(movable.backends);
        if (!movable.is_whole || !to || moves_.size() == most_) continue;
        std::vector<int64_t> froms = movable.backends;
        std::erase_if(froms, [&](int64_t from) {
          const bool wants_first = firsts_[movable.backends[0]] > firsts_[*to] + 1;
          return !IsWorthMoving(movable, from, *to) || (minds_firsts && wants_first != (from == movable.backends[0]));
        });
        if (!froms.empty()) Move(movable, std::ranges::max(froms, {}, [&](int64_t from) { return Load(from); }), *to);
      }
    }
  }

 private:
  void Count(const MovableFamily& family) {
    members_.clear();
    firsts_.clear();
    for (const Movable& movable : family) {
      for (const int64_t backend : movable.backends) ++members_[backend];
      ++firsts_[movable.backends[0]];
    }
  }

  std::pair<int64_t, int64_t> Load(int64_t backend) { return {members_[backend], tablets_[backend]}; }

  std::optional<int64_t> Emptiest(const std::vector<int64_t>& besides) {
    std::optional<int64_t> emptiest;
    for (const int64_t target : targets_) {
      if (std::ranges::count(besides, target) == 0 && (!emptiest || Load(target) < Load(*emptiest))) emptiest = target;
    }
    return emptiest;
  }

  // Each move makes the family more even, or leaves it so and makes the whole more even. So moves come to an end.
  bool IsWorthMoving(const Movable& movable, int64_t from, int64_t to) {
    constexpr int64_t kToleratedPercent = 10;
    const int64_t excess = members_[from] - members_[to];
    const int64_t tolerated = movable.tablets + 1 + tablets_[from] * kToleratedPercent / 100;
    return targets_.contains(from) && (excess > 1 || (excess == 1 && tablets_[from] - tablets_[to] > tolerated));
  }

  void Move(Movable& movable, int64_t from, int64_t to) {
    ReplicaMove& move = moves_.emplace_back(movable.move);
    move.from = from;
    move.to = to;
    const int64_t is_first = movable.backends[0] == from ? 1 : 0;
    for (const auto& [backend, change] : {std::pair(from, -1), std::pair(to, 1)}) {
      members_[backend] += change;
      firsts_[backend] += change * is_first;
      tablets_[backend] += change * movable.tablets;
    }
    movable.is_whole = false;
  }

  const std::set<int64_t>& targets_;
  const size_t most_;
  Counts tablets_;
  Counts members_;  // these two are of the family in hand
  Counts firsts_;
  std::vector<ReplicaMove> moves_;
};

}  // namespace

std::vector<ReplicaMove> PlanMoves(std::vector<MovableFamily> families, const std::set<int64_t>& kept,
                                   const std::set<int64_t>& targets, size_t most) {
  MovePlanner planner(families, targets, most);
  for (MovableFamily& family : families) planner.Evacuate(family, kept);
  if (!planner.moves().empty()) return std::move(planner.moves());
  for (MovableFamily& family : families) planner.Even(family);
  return std::move(planner.moves());
}

}  // namespace trawl::fe
