#include <algorithm>

#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

// Only the first `limit` rows of the node in this order are wanted; any, if the order is empty.
void Offer(logical::Node& node, std::vector<SortKey> order, uint64_t limit) {
  if (auto* scan = node.As<logical::Scan>()) {
    scan->order = std::move(order);
    scan->limit = limit;
  } else if (auto* sort = node.As<logical::Sort>(); sort != nullptr && order.empty()) {
    sort->limit = std::min(sort->limit, limit);
    Offer(node.input(), sort->keys, sort->limit);
  } else if (const auto* project = node.As<logical::Project>();
             project != nullptr && project->projections.size() == 1) {
    for (SortKey& key : order) {
      const Expr& source =
          *project->projections[0][std::ranges::find(project->outputs, key.column) - project->outputs.begin()];
      if (!source.is_column()) return;
      key.column = source.column;
    }
    Offer(node.input(), std::move(order), limit);
  }
}

}  // namespace

void PushLimits(logical::Plan& plan) {
  VisitUpwards(plan.root, [](logical::NodePtr& node) {
    if (const auto* limit = node->As<logical::Limit>()) Offer(node->input(), {}, limit->reach());
  });
}

}  // namespace trawl::fe
