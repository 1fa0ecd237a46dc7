#include <algorithm>
#include <optional>
#include <utility>

#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using Call = logical::Aggregate::Call;

// Calls that are DISTINCT over the same expressions, and the keys of the inner aggregate that hold those.
struct DistinctSet {
  ExprList exprs;
  size_t first_key;
};

// With several sets, grouping by all at once would count a value again for each value of the others. So each row
// is repeated: one copy for each set, with the other sets NULL, and the plain calls see the first copy alone.
logical::NodePtr RepeatRows(logical::NodePtr input, logical::Aggregate& inner, const std::vector<DistinctSet>& sets,
                            logical::Columns& columns) {
  logical::Project repeat{{}, std::vector<ExprList>(sets.size())};
  const auto route = [&](ExprPtr& expr, std::optional<size_t> only_copy) {
    repeat.outputs.push_back(columns.AddFor(*expr));
    for (size_t copy = 0; copy < sets.size(); ++copy) {
      repeat.projections[copy].push_back(only_copy.value_or(copy) == copy ? expr : MakeNull(expr->type));
    }
    expr = columns.Reference(repeat.outputs.back());
  };
  for (size_t key = 0; key < sets[0].first_key; ++key) route(inner.keys[key], std::nullopt);
  for (size_t copy = 0; copy < sets.size(); ++copy) {
    for (size_t i = 0; i < sets[copy].exprs.size(); ++i) route(inner.keys[sets[copy].first_key + i], copy);
  }
  for (Call& call : inner.calls) route(call.argument, 0);
  return logical::MakeNode(std::move(repeat), std::move(input));
}

void Split(logical::Node& node, logical::Columns& columns) {
  logical::Aggregate& outer = *node.As<logical::Aggregate>();
  logical::Aggregate inner;
  const auto add_key = [&](const ExprPtr& key) {
    inner.keys.push_back(key);
    inner.outputs.push_back(columns.AddFor(*key));
    return columns.Reference(inner.outputs.back());
  };
  for (ExprPtr& key : outer.keys) key = add_key(key);

  std::vector<DistinctSet> sets;
  for (Call& call : outer.calls) {
    if (call.distinct.empty()) continue;
    auto set =
        std::ranges::find_if(sets, [&](const DistinctSet& known) { return SameExprs(known.exprs, call.distinct); });
    if (set == sets.end()) {
      set = sets.insert(set, {call.distinct, inner.keys.size()});
      for (const ExprPtr& expr : call.distinct) add_key(expr);
    }
    ExprList values;
    for (size_t i = 0; i < set->exprs.size(); ++i)
      values.push_back(columns.Reference(inner.outputs[set->first_key + i]));
    call.argument = MakeAllPresent(values);
  }
  for (size_t i = 0; i < outer.calls.size(); ++i) {
    Call& call = outer.calls[i];
    if (!std::exchange(call.distinct, {}).empty()) continue;
    inner.calls.push_back(call);
    inner.outputs.push_back(columns.Add(columns[outer.outputs[outer.keys.size() + i]]));
    call = {MergingAggregate(call.kind), columns.Reference(inner.outputs.back())};
  }

  logical::NodePtr input = std::move(node.inputs[0]);
  if (sets.size() > 1) input = RepeatRows(std::move(input), inner, sets, columns);
  node.inputs[0] = logical::MakeNode(std::move(inner), std::move(input));
}

}  // namespace

void SplitDistinct(logical::Plan& plan) {
  VisitUpwards(plan.root, [&](logical::NodePtr& node) {
    const auto* aggregate = node->As<logical::Aggregate>();
    const auto is_distinct = [](const Call& call) { return !call.distinct.empty(); };
    if (aggregate != nullptr && std::ranges::any_of(aggregate->calls, is_distinct)) Split(*node, plan.columns);
  });
}

}  // namespace trawl::fe
