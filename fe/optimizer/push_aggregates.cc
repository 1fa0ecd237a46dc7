#include <algorithm>

#include "core/expr/build.h"
#include "fe/optimizer/estimator.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::Aggregate;
using logical::Node;

// Grouping costs about as much for each row as probing does, so it must take many away.
constexpr double kLeastShrinkage = 8;
constexpr double kLeastRows = 1000;

// Groups one side by all that the join and the keys above want of it. A group then stands for its rows: it meets what
// each of them would have met, and its results are merged once for each.
bool PushIntoSide(Node& node, size_t side, logical::Columns& columns, Estimator& estimator) {
  Node& join = node.input();
  const JoinKind kind = join.As<logical::Join>()->kind;
  const logical::ColumnSet ours = join.inputs[side]->output_set();
  // An outer join makes NULLs of what is computed below it.
  const bool is_padded = kind == (side == 0 ? JoinKind::kRight : JoinKind::kLeft);
  const auto can_move = [&](const ExprPtr& expr) {
    return logical::UsesOnly(*expr, ours) && (!is_padded || expr->is_column());
  };
  Aggregate above = *node.As<Aggregate>();
  if (join.inputs[side]->rows < kLeastRows || !std::ranges::all_of(above.calls, [&](const auto& call) {
        return call.distinct.empty() && can_move(call.argument);
      }))
    return false;

  Aggregate below;
  logical::ColumnSet kept;
  for (const ExprPtr* expr : ExprsOf(join)) CollectColumns(**expr, kept);
  for (ExprPtr& key : above.keys) {
    if (can_move(key) && !key->is_column()) key = below.AddKey(key, columns);
    CollectColumns(*key, kept);
  }
  std::erase_if(kept, [&](logical::ColumnId id) { return !ours.contains(id); });
  if (kept.empty()) return false;  // with no key, no rows would become one
  for (const logical::ColumnId id : kept) {
    below.keys.push_back(columns.Reference(id));
    below.outputs.push_back(id);
  }
  if (estimator.Groups(below.keys, join.inputs[side]->rows) * kLeastShrinkage >
      std::min(join.rows, join.inputs[side]->rows))
    return false;

  for (size_t i = 0; i < above.calls.size(); ++i) {
    below.calls.push_back(above.calls[i]);
    below.outputs.push_back(columns.Add(columns[above.outputs[above.keys.size() + i]]));
    above.calls[i] = {MergingAggregate(above.calls[i].kind), columns.Reference(below.outputs.back())};
  }
  node.step = std::move(above);
  join.inputs[side] = logical::MakeNode(std::move(below), std::move(join.inputs[side]));
  estimator.Estimate(*join.inputs[side]);
  estimator.Estimate(join);
  ChooseBuildSide(join);
  return true;
}

void Visit(Node& node, logical::Columns& columns, Estimator& estimator) {
  const auto* join = node.As<Aggregate>() != nullptr ? node.input().As<logical::Join>() : nullptr;
  if (join != nullptr && join->kind <= JoinKind::kRight && !PushIntoSide(node, 0, columns, estimator))
    PushIntoSide(node, 1, columns, estimator);
  for (const logical::NodePtr& input : node.inputs) Visit(*input, columns, estimator);
}

}  // namespace

void PushAggregates(logical::Plan& plan, Estimator& estimator) { Visit(*plan.root, plan.columns, estimator); }

}  // namespace trawl::fe
