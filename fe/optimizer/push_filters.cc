#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "core/es/search_predicate.h"
#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::ColumnSet;
using logical::NodePtr;

NodePtr Push(NodePtr node, const ExprList& conjuncts, const logical::Columns& columns);

NodePtr Filtered(NodePtr node, ExprList conjuncts) {
  return conjuncts.empty() ? std::move(node)
                           : logical::MakeNode(logical::Filter{std::move(conjuncts)}, std::move(node));
}

ExprList WithoutRepeats(const ExprList& conjuncts) {
  std::unordered_map<uint64_t, const Expr*> seen;
  ExprList kept;
  for (const ExprPtr& conjunct : conjuncts) {
    const auto [entry, is_new] = seen.try_emplace(conjunct->hash, conjunct.get());
    if (is_new || !SameExpr(*entry->second, *conjunct)) kept.push_back(conjunct);
  }
  return kept;
}

// It does not say which table it is of.
bool HasSearchWithNoColumn(const Expr& expr) {
  return expr.is_call("query_string") ||
         std::ranges::any_of(expr.children, [](const ExprPtr& child) { return HasSearchWithNoColumn(*child); });
}

bool BelongsTo(const Expr& conjunct, const ColumnSet& side) {
  return logical::UsesOnly(conjunct, side) && !HasSearchWithNoColumn(conjunct);
}

// (a AND b) OR (a AND c) is a AND (b OR c), in which `a` may be a join's key.
void AddFactored(const ExprPtr& conjunct, ExprList& factored) {
  constexpr size_t kMaxNodes = 2000;
  if (conjunct->kind != ExprKind::kOr || conjunct->nodes > kMaxNodes) return factored.push_back(conjunct);
  std::vector<ExprList> branches;
  for (const ExprPtr& branch : conjunct->children) branches.push_back(SplitConjuncts(branch));
  for (const ExprPtr& part : SplitConjuncts(conjunct->children[0])) {
    const auto is_same = [&](const ExprPtr& other) { return SameExpr(*part, *other); };
    if (!std::ranges::all_of(branches, [&](const ExprList& branch) { return std::ranges::any_of(branch, is_same); }))
      continue;
    factored.push_back(part);
    for (ExprList& branch : branches) std::erase_if(branch, is_same);
  }
  ExprList rest(branches.size());
  std::ranges::transform(branches, rest.begin(), MakeAnd);
  std::ranges::move(SplitConjuncts(MakeOr(rest)), std::back_inserter(factored));
}

// Adds what an OR across both sides demands of one.
void AddImplied(const Expr& conjunct, const ColumnSet& side, ExprList& implied) {
  if (conjunct.kind != ExprKind::kOr || es::ContainsSearchPredicate(conjunct)) return;
  ExprList branches;
  for (const ExprPtr& branch : conjunct.children) {
    ExprList parts = SplitConjuncts(branch);
    std::erase_if(parts, [&](const ExprPtr& part) { return !BelongsTo(*part, side); });
    branches.push_back(MakeAnd(parts));
  }
  std::ranges::move(SplitConjuncts(MakeOr(branches)), std::back_inserter(implied));
}

// Whether it is NULL where all of these columns are.
bool IsNullWith(const Expr& expr, const ColumnSet& columns) {
  constexpr auto kStrict =
      std::to_array<std::string_view>({"=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "cast", "like", "not"});
  if (expr.is_column()) return columns.contains(expr.column);
  if (expr.is_call("in")) return IsNullWith(*expr.children[0], columns);
  return std::ranges::count(kStrict, expr.function) > 0 &&
         std::ranges::any_of(expr.children, [&](const ExprPtr& child) { return IsNullWith(*child, columns); });
}

NodePtr PushIntoJoin(NodePtr node, logical::Join& join, const ExprList& conjuncts, const logical::Columns& columns) {
  const std::array sides = {node->inputs[0]->output_set(), node->inputs[1]->output_set()};
  const auto drops_unmatched = [&](const ExprPtr& conjunct) { return IsNullWith(*conjunct, sides[1]); };
  if (join.kind == JoinKind::kLeft && std::ranges::any_of(conjuncts, drops_unmatched)) join.kind = JoinKind::kInner;

  std::array<ExprList, 2> pushed;
  ExprList stuck;
  ExprList conditions;
  for (const ExprPtr& condition : std::exchange(join.conditions, {})) AddFactored(condition, conditions);
  for (const ExprPtr& conjunct : conjuncts) {
    if (join.kind == JoinKind::kInner) {
      AddFactored(conjunct, conditions);
    } else {
      (join.kind != JoinKind::kFull && BelongsTo(*conjunct, sides[0]) ? pushed[0] : stuck).push_back(conjunct);
    }
  }
  // A condition can drop the rows of a side whose unmatched rows are of no use.
  const std::array may_drop = {join.kind == JoinKind::kInner || join.kind == JoinKind::kSemi,
                               join.kind != JoinKind::kFull};
  for (const ExprPtr& condition : conditions) {
    const size_t side = may_drop[0] && BelongsTo(*condition, sides[0]) ? 0 : 1;
    if (may_drop[side] && BelongsTo(*condition, sides[side])) {
      pushed[side].push_back(condition);
      continue;
    }
    join.conditions.push_back(condition);
    for (size_t i = 0; i < 2; ++i) {
      if (may_drop[i]) AddImplied(*condition, sides[i], pushed[i]);
    }
  }
  for (size_t i = 0; i < 2; ++i) node->inputs[i] = Push(std::move(node->inputs[i]), pushed[i], columns);
  return Filtered(std::move(node), std::move(stuck));
}

NodePtr Push(NodePtr node, const ExprList& conjuncts, const logical::Columns& columns) {
  if (auto* filter = node->As<logical::Filter>()) {
    filter->conjuncts.insert(filter->conjuncts.end(), conjuncts.begin(), conjuncts.end());
    return Push(std::move(node->inputs[0]), filter->conjuncts, columns);
  }
  if (auto* scan = node->As<logical::Scan>()) {
    scan->conjuncts.insert(scan->conjuncts.end(), conjuncts.begin(), conjuncts.end());
    scan->conjuncts = WithoutRepeats(SplitConjuncts(MakeAnd(scan->conjuncts)));
    return node;
  }
  if (auto* values = node->As<logical::Values>(); values != nullptr && values->make_rows) {
    const auto position = [&](size_t id) { return std::ranges::find(values->outputs, id) - values->outputs.begin(); };
    ExprList tests;
    for (const ExprPtr& conjunct : conjuncts) tests.push_back(RenumberColumns(conjunct, position));
    values->rows = std::exchange(values->make_rows, nullptr)(tests);
  }
  if (auto* join = node->As<logical::Join>()) return PushIntoJoin(std::move(node), *join, conjuncts, columns);
  if (const auto* all = node->As<logical::Union>()) {
    for (NodePtr& input : node->inputs) {
      const std::vector<logical::ColumnId> theirs = input->outputs();

      ExprList renamed;
      for (const ExprPtr& conjunct : conjuncts) renamed.push_back(logical::Rename(conjunct, all->outputs, theirs));
      input = Push(std::move(input), renamed, columns);
      // A filter that stayed on top would keep columns that the union has no more use for.
      if (input->As<logical::Filter>() != nullptr)
        input = logical::MakeNode(logical::Project{theirs, {columns.References(theirs)}}, std::move(input));
    }
    return node;
  }
  ExprList passed;
  ExprList stuck;
  for (const ExprPtr& conjunct : conjuncts) {
    const ExprPtr below = PassThrough(conjunct, *node);
    (below ? passed : stuck).push_back(below ? below : conjunct);
  }
  if (!node->inputs.empty()) node->inputs[0] = Push(std::move(node->inputs[0]), passed, columns);
  return Filtered(std::move(node), std::move(stuck));
}

}  // namespace

ExprPtr PassThrough(const ExprPtr& test, logical::Node& node) {
  if (node.As<logical::Sort>() != nullptr) return test;
  if (const auto* project = node.As<logical::Project>())
    return project->projections.size() == 1 ? Substitute(test, project->outputs, project->projections[0]) : nullptr;
  if (const auto* shared = node.As<logical::Shared>()) return shared->is_named ? nullptr : test;
  if (node.As<logical::Unnest>() != nullptr)
    return logical::UsesOnly(*test, node.input().output_set()) ? test : nullptr;
  if (const auto* window = node.As<logical::Window>()) {
    ColumnSet partition;
    for (size_t i = 0; i < window->spec.partition_keys; ++i) partition.insert(window->spec.keys[i].column);
    return BelongsTo(*test, partition) ? test : nullptr;
  }
  const auto* aggregate = node.As<logical::Aggregate>();
  if (aggregate == nullptr || aggregate->keys.empty()) return nullptr;
  return Substitute(test, std::span(aggregate->outputs).first(aggregate->keys.size()), aggregate->keys);
}

void PushFilters(logical::Plan& plan) { plan.root = Push(std::move(plan.root), {}, plan.columns); }

}  // namespace trawl::fe
