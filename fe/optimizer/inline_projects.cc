#include <map>
#include <set>

#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

// How many more nodes `expr` has once its columns are replaced.
size_t Growth(const Expr& expr, const std::map<size_t, ExprPtr>& replacements) {
  size_t growth = expr.is_column() ? replacements.at(expr.column)->nodes - 1 : 0;
  for (const ExprPtr& child : expr.children) growth += Growth(*child, replacements);
  return growth;
}

bool InlineInput(logical::Node& node) {
  if (node.As<logical::Aggregate>() != nullptr) {  // an aggregate does not care for the order of its input
    const auto* sort = node.input().As<logical::Sort>();
    if (sort != nullptr && sort->limit == kNoLimit) node.inputs[0] = std::move(node.input().inputs[0]);
  } else if (node.As<logical::Project>() == nullptr) {
    return false;
  }
  const auto* below = node.input().As<logical::Project>();
  if (below == nullptr || below->projections.size() != 1) return false;
  const std::vector<ExprPtr*> exprs = ExprsOf(node);
  ExprList inlined;
  for (const ExprPtr* expr : exprs) {
    inlined.push_back(Substitute(*expr, below->outputs, below->projections[0]));
    if (!inlined.back()) return false;
  }
  for (size_t i = 0; i < exprs.size(); ++i) *exprs[i] = inlined[i];
  node.inputs[0] = std::move(node.input().inputs[0]);
  return true;
}

}  // namespace

ExprPtr Substitute(const ExprPtr& expr, std::span<const logical::ColumnId> outputs, const ExprList& definitions) {
  constexpr size_t kMaxGrowth = 500;  // each level of subqueries could otherwise double the work
  std::set<size_t> used;
  CollectColumns(*expr, used);
  std::map<size_t, ExprPtr> replacements;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!used.contains(outputs[i])) continue;
    if (expr->depth + definitions[i]->depth > kMaxExprDepth) return nullptr;
    replacements[outputs[i]] = definitions[i];
  }
  if (replacements.size() < used.size() || Growth(*expr, replacements) > kMaxGrowth) return nullptr;
  return ReplaceColumns(expr, [&](const Expr& column) { return replacements.at(column.column); });
}

void InlineProjects(logical::Plan& plan) {
  VisitUpwards(plan.root, [](logical::NodePtr& node) {
    while (InlineInput(*node)) {
    }
  });
}

}  // namespace trawl::fe
