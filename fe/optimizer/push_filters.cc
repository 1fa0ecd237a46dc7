#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

// The conjunct over the node's input, or null if it must stay above the node.
ExprPtr PassThrough(const ExprPtr& conjunct, logical::Node& node) {
  if (node.As<logical::Sort>() != nullptr) return conjunct;
  if (const auto* project = node.As<logical::Project>())
    return Substitute(conjunct, project->outputs, project->projections[0]);
  const auto* aggregate = node.As<logical::Aggregate>();
  if (aggregate == nullptr || aggregate->keys.empty()) return nullptr;
  return Substitute(conjunct, std::span(aggregate->outputs).first(aggregate->keys.size()), aggregate->keys);
}

logical::NodePtr Push(logical::NodePtr node, const ExprList& conjuncts) {
  if (auto* filter = node->As<logical::Filter>()) {
    filter->conjuncts.insert(filter->conjuncts.end(), conjuncts.begin(), conjuncts.end());
    return Push(std::move(node->inputs[0]), filter->conjuncts);
  }
  if (auto* scan = node->As<logical::Scan>()) {
    scan->conjuncts = SplitConjuncts(MakeAnd(conjuncts));
    return node;
  }
  ExprList passed;
  ExprList stuck;
  for (const ExprPtr& conjunct : conjuncts) {
    const ExprPtr below = PassThrough(conjunct, *node);
    (below ? passed : stuck).push_back(below ? below : conjunct);
  }
  if (!node->inputs.empty()) node->inputs[0] = Push(std::move(node->inputs[0]), passed);
  return stuck.empty() ? std::move(node) : logical::MakeNode(logical::Filter{std::move(stuck)}, std::move(node));
}

}  // namespace

void PushFilters(logical::Plan& plan) { plan.root = Push(std::move(plan.root), {}); }

}  // namespace trawl::fe
