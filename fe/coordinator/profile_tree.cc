#include "fe/coordinator/profile_tree.h"

#include <map>

#include "core/base/text.h"
#include "fe/coordinator/node_text.h"

namespace trawl::fe {
namespace {

// By node, over all processes.
Profile Totals(const Profiles& profiles) {
  Profile totals;
  for (const auto& [process, profile] : profiles) {
    for (const auto& [node, counters] : profile) {
      for (const auto& [name, value] : counters) totals[node][name] += value;
    }
  }
  return totals;
}

int64_t ValueOf(const Counters& counters, std::string_view name) {
  const auto found = counters.find(name);
  return found != counters.end() ? found->second : 0;
}

class TreeMaker {
 public:
  TreeMaker(const DistributedPlan& plan, const Profiles& profiles) : profiles_(profiles), totals_(Totals(profiles)) {
    for (const PlacedFragment& placed : plan.remote) unlisted_[placed.fragment.id] = &placed;
    Add(plan.root, std::nullopt, nullptr);
  }

  std::vector<ProfileStep> Finish() && { return std::move(steps_); }

 private:
  void Add(const plan::Node& node, std::optional<int> parent, const PlacedFragment* placed) {
    constexpr size_t kMaxDetailBytes = 4000;
    const Counters& total = totals_[node.id];
    const auto joined = [](const std::vector<std::string>& lines) {
      return Abbreviate(JoinWith(lines, "\n", std::identity()), kMaxDetailBytes);
    };
    steps_.push_back(
        {node.id, parent, placed != nullptr ? placed->fragment.id : 0, Abbreviate(DescribeNode(node), kMaxDetailBytes),
         placed != nullptr ? joined(NotesOn(node, placed->instances)) : "", ValueOf(total, kRowsCounter),
         ValueOf(total, kNanosCounter), ValueOf(total, kWaitNanosCounter), joined(CounterLines(node.id, profiles_))});
    for (const plan::Node& input : node.inputs) Add(input, node.id, placed);
    const auto* exchange = std::get_if<plan::Exchange>(&node.step);
    // A fragment that has several consumers goes under the first.
    if (const PlacedFragment* producer =
            exchange != nullptr ? std::exchange(unlisted_[exchange->fragment], nullptr) : nullptr)
      Add(producer->fragment.root, node.id, producer);
  }

  const Profiles& profiles_;
  Profile totals_;
  std::map<int, const PlacedFragment*> unlisted_;
  std::vector<ProfileStep> steps_;
};

}  // namespace

std::vector<ProfileStep> ProfileSteps(const DistributedPlan& plan, const Profiles& profiles) {
  return TreeMaker(plan, profiles).Finish();
}

std::optional<double> ProgressOf(const Profiles& profiles) {
  double shares = 0;
  int scans = 0;
  for (const auto& [node, total] : Totals(profiles)) {
    const int64_t work = ValueOf(total, kWorkCounter);
    if (work == 0) continue;
    shares += static_cast<double>(ValueOf(total, kDoneCounter)) / static_cast<double>(work);
    ++scans;
  }
  return scans > 0 ? std::optional(shares / scans) : std::nullopt;
}

}  // namespace trawl::fe
