#include <algorithm>
#include <map>
#include <set>

#include "core/expr/build.h"
#include "fe/optimizer/equalities.h"
#include "fe/optimizer/estimator.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::NodePtr;

bool IsFreelyOrdered(logical::Node& node) {
  const auto* join = node.As<logical::Join>();
  return join != nullptr && (join->kind == JoinKind::kInner || join->kind == JoinKind::kSemi) &&
         join->left_null_safe_keys.empty();
}

// Orders the inputs of neighbouring inner joins: again and again, it joins the two whose result is smallest. A semi
// join takes its turn likewise, once all that it tests is in one input.
class JoinOrderer {
 public:
  explicit JoinOrderer(Estimator& estimator) : estimator_(estimator) {}

  void AddInput(NodePtr node) {
    for (const logical::ColumnId id : node->outputs()) part_of_column_[id] = parts_.size();
    parts_.push_back(std::move(node));
  }

  void AddCondition(const ExprPtr& test) {
    Condition& condition = conditions_.emplace_back(Condition{test});
    for (const logical::ColumnId id : logical::ColumnsOf(*test)) condition.parts.insert(part_of_column_.at(id));
  }

  // Its left input has been taken from it.
  void AddSemiJoin(NodePtr node) {
    SemiJoin& semi = semi_joins_.emplace_back(SemiJoin{std::move(node)});
    for (const ExprPtr& condition : semi.node->As<logical::Join>()->conditions) {
      for (const logical::ColumnId id : logical::ColumnsOf(*condition)) {
        if (part_of_column_.contains(id) && !semi.node->inputs[1]->output_set().contains(id))
          semi.parts.insert(part_of_column_.at(id));
      }
    }
  }

  NodePtr Finish() && {
    AddImpliedEqualities();
    for (size_t left = parts_.size(); left > 1;) left -= JoinBestPair(left == 2) ? 1 : 0;
    const size_t last =
        std::ranges::find_if(parts_, [](const NodePtr& part) { return part != nullptr; }) - parts_.begin();
    for (SemiJoin& semi : semi_joins_) Apply(semi, last);
    return std::move(parts_[last]);
  }

 private:
  struct Condition {
    ExprPtr test;
    std::set<size_t> parts;
  };
  struct SemiJoin {
    NodePtr node;
    std::set<size_t> parts;
  };
  using Pair = std::pair<size_t, size_t>;

  // With a = b and b = c, the tables of a and c can be joined first.
  void AddImpliedEqualities() {
    constexpr size_t kMaxColumns = 6;
    EqualColumns equal;
    for (const Condition& condition : conditions_) equal.Add(*condition.test);
    for (const std::vector<logical::ColumnId>& columns : equal.Classes()) {
      for (size_t i = 0; columns.size() > 2 && columns.size() <= kMaxColumns && i < columns.size(); ++i) {
        for (size_t j = 0; j < i; ++j) {
          if (part_of_column_.at(columns[i]) != part_of_column_.at(columns[j]))
            AddCondition(MakeCall("=", estimator_.columns().References({columns[j], columns[i]})));
        }
      }
    }
  }

  // Drops the equalities that follow from the others, and from the joins so far.
  static ExprList WithoutImplied(ExprList tests, EqualColumns& known) {
    std::erase_if(tests, [&](const ExprPtr& test) { return !known.Add(*test); });
    return tests;
  }

  void Apply(SemiJoin& semi, size_t part) {
    semi.node->inputs[0] = std::move(parts_[part]);
    estimator_.Estimate(*semi.node);
    parts_[part] = std::move(semi.node);
  }

  // Applies one that leaves fewer rows than that, if there is one.
  bool TrySemiJoin(double rows) {
    const auto found = std::ranges::find_if(semi_joins_, [&](const SemiJoin& semi) {
      if (semi.parts.size() != 1) return false;
      const double before = parts_[*semi.parts.begin()]->rows;
      return std::min(before, estimator_.JoinRows(before, semi.node->inputs[1]->rows,
                                                  semi.node->As<logical::Join>()->conditions)) < rows;
    });
    if (found == semi_joins_.end()) return false;
    Apply(*found, *found->parts.begin());
    semi_joins_.erase(found);
    return true;
  }

  // Returns false if a semi join has gone first instead.
  bool JoinBestPair(bool is_last) {
    std::map<Pair, ExprList> candidates;
    for (const Condition& condition : conditions_) {
      if (condition.parts.size() == 2)
        candidates[{*condition.parts.begin(), *condition.parts.rbegin()}].push_back(condition.test);
    }
    for (auto& [pair, tests] : candidates) {
      if (tests.size() < 2) continue;
      EqualColumns known = joined_;
      tests = WithoutImplied(tests, known);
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
    if (TrySemiJoin(rows)) return false;
    for (SemiJoin& semi : semi_joins_) {
      if (semi.parts.erase(gone) > 0) semi.parts.insert(kept);
    }

    logical::Join join{JoinKind::kInner};
    for (Condition& condition : conditions_) {
      if (condition.parts.erase(gone) > 0) condition.parts.insert(kept);
    }
    std::erase_if(conditions_, [&](const Condition& condition) {
      const bool is_ready = is_last || condition.parts == std::set{kept};
      if (is_ready) join.conditions.push_back(condition.test);
      return is_ready;
    });
    join.conditions = WithoutImplied(join.conditions, joined_);
    if (parts_[kept]->rows < parts_[gone]->rows) std::swap(parts_[kept], parts_[gone]);
    parts_[kept] = logical::MakeJoin(std::move(join), std::move(parts_[kept]), std::move(parts_[gone]));
    parts_[kept]->rows = rows;
    return true;
  }

  Pair SmallestTwo() const {
    std::vector<size_t> live;
    for (size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i]) live.push_back(i);
    }
    std::ranges::stable_sort(live, {}, [&](size_t i) { return parts_[i]->rows; });
    return std::minmax(live[0], live[1]);
  }

  Estimator& estimator_;

  std::vector<NodePtr> parts_;  // null once joined into another
  std::map<logical::ColumnId, size_t> part_of_column_;
  std::vector<Condition> conditions_;
  std::vector<SemiJoin> semi_joins_;
  EqualColumns joined_;
};

void Order(NodePtr& node, Estimator& estimator);

void Collect(NodePtr node, Estimator& estimator, JoinOrderer& orderer) {
  if (!IsFreelyOrdered(*node)) {
    Order(node, estimator);
    return orderer.AddInput(std::move(node));
  }
  if (node->As<logical::Join>()->kind == JoinKind::kSemi) {
    Collect(std::move(node->inputs[0]), estimator, orderer);
    Order(node->inputs[1], estimator);
    return orderer.AddSemiJoin(std::move(node));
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
