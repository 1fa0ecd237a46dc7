#include <algorithm>
#include <map>
#include <set>

#include "fe/optimizer/estimator.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::NodePtr;

bool IsFreelyOrdered(logical::Node& node) {
  const auto* join = node.As<logical::Join>();
  return join != nullptr && join->kind == JoinKind::kInner && join->left_null_safe_keys.empty();
}

// Orders the inputs of neighbouring inner joins: again and again, it joins the two whose result is smallest.
class JoinOrderer {
 public:
  explicit JoinOrderer(const Estimator& estimator) : estimator_(estimator) {}

  void AddInput(NodePtr node) {
    for (const logical::ColumnId id : node->outputs()) part_of_column_[id] = parts_.size();
    parts_.push_back(std::move(node));
  }

  void AddCondition(const ExprPtr& test) {
    Condition& condition = conditions_.emplace_back(Condition{test});
    for (const logical::ColumnId id : logical::ColumnsOf(*test)) condition.parts.insert(part_of_column_.at(id));
  }

  NodePtr Finish() && {
    for (size_t left = parts_.size(); left > 1; --left) JoinBestPair(left == 2);
    return std::move(*std::ranges::find_if(parts_, [](const NodePtr& part) { return part != nullptr; }));
  }

 private:
  struct Condition {
    ExprPtr test;
    std::set<size_t> parts;
  };
  using Pair = std::pair<size_t, size_t>;

  void JoinBestPair(bool is_last) {
    std::map<Pair, ExprList> candidates;
    for (const Condition& condition : conditions_) {
      if (condition.parts.size() == 2)
        candidates[{*condition.parts.begin(), *condition.parts.rbegin()}].push_back(condition.test);
    }
    if (candidates.empty()) candidates[SmallestTwo()];
    const auto rows_of = [&](const auto& candidate) {
      return estimator_.JoinRows(parts_[candidate.first.first]->rows, parts_[candidate.first.second]->rows,
                                 candidate.second);
    };
    // A join with no equality compares every pair, however few it keeps.
    const auto best = std::ranges::min_element(candidates, {}, [&](const auto& candidate) {
      return std::pair(std::ranges::none_of(candidate.second, [](const ExprPtr& test) { return test->is_call("="); }),
                       rows_of(candidate));
    });
    const size_t kept = best->first.first;
    const size_t gone = best->first.second;
    const double rows = rows_of(*best);

    logical::Join join{JoinKind::kInner};
    for (Condition& condition : conditions_) {
      if (condition.parts.erase(gone) > 0) condition.parts.insert(kept);
    }
    std::erase_if(conditions_, [&](const Condition& condition) {
      const bool is_ready = is_last || condition.parts == std::set{kept};
      if (is_ready) join.conditions.push_back(condition.test);
      return is_ready;
    });
    if (parts_[kept]->rows < parts_[gone]->rows) std::swap(parts_[kept], parts_[gone]);
    parts_[kept] = logical::MakeJoin(std::move(join), std::move(parts_[kept]), std::move(parts_[gone]));
    parts_[kept]->rows = rows;
  }

  Pair SmallestTwo() const {
    std::vector<size_t> live;
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i]) live.push_back(i);
    }
    std::ranges::stable_sort(live, {}, [&](size_t i) { return parts_[i]->rows; });
    return std::minmax(live[0], live[1]);
  }

  const Estimator& estimator_;
  std::vector<NodePtr> parts_;  // null once joined into another
  std::map<logical::ColumnId, size_t> part_of_column_;
  std::vector<Condition> conditions_;
};

void Order(NodePtr& node, Estimator& estimator);

void Collect(NodePtr node, Estimator& estimator, JoinOrderer& orderer) {
  if (!IsFreelyOrdered(*node)) {
    Order(node, estimator);
    return orderer.AddInput(std::move(node));
  }
  for (NodePtr& input : node->inputs) Collect(std::move(input), estimator, orderer);
  for (const ExprPtr& condition : node->As<logical::Join>()->conditions) orderer.AddCondition(condition);
}

void Order(NodePtr& node, Estimator& estimator) {
  if (IsFreelyOrdered(*node)) {
    JoinOrderer orderer(estimator);
    Collect(std::move(node), estimator, orderer);
    node = std::move(orderer).Finish();
    logical::CheckDepth(*node);
    return;
  }
  for (NodePtr& input : node->inputs) Order(input, estimator);
  estimator.Estimate(*node);
  ChooseBuildSide(*node);
}

}  // namespace

// The smaller side is the one to hold in memory. A right join cannot be broadcast, so it must gain more.
void ChooseBuildSide(logical::Node& node) {
  auto* join = node.As<logical::Join>();
  if (join == nullptr || join->kind > JoinKind::kFull) return;
  const double gain = join->kind == JoinKind::kLeft ? 2 : join->kind == JoinKind::kRight ? 0.5 : 1;
  if (node.inputs[1]->rows <= gain * node.inputs[0]->rows) return;
  std::swap(node.inputs[0], node.inputs[1]);
  std::swap(join->left_null_safe_keys, join->right_null_safe_keys);
  if (gain != 1) join->kind = join->kind == JoinKind::kLeft ? JoinKind::kRight : JoinKind::kLeft;
}

void OrderJoins(logical::Plan& plan, Estimator& estimator) { Order(plan.root, estimator); }

}  // namespace trawl::fe
