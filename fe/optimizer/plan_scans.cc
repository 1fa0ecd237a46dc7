#include <algorithm>
#include <map>

#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

class ScanPlanner {
 public:
  explicit ScanPlanner(logical::Columns& columns) : columns_(columns) {}

  void Plan(logical::Scan& scan, logical::Aggregate* above) {
    for (const logical::ColumnId id : scan.outputs) request_.outputs.push_back(PositionOf(id));
    for (const ExprPtr& conjunct : scan.conjuncts) request_.conjuncts.push_back(ByPosition(conjunct));
    for (const SortKey& key : scan.order)
      request_.order.push_back({PositionOf(key.column), key.descending, key.nulls_first});
    request_.limit = scan.limit;
    if (above != nullptr) {
      request_.aggregate.emplace();
      for (const ExprPtr& key : above->keys) request_.aggregate->keys.push_back(ByPosition(key));
      for (const auto& call : above->calls) request_.aggregate->calls.push_back({call.kind, ByPosition(call.argument)});
    }
    scan.plan = scan.table->PlanScan(request_);
    if (above != nullptr && scan.plan->aggregate) KeepRemainder(scan, *above);
  }

 private:
  size_t PositionOf(logical::ColumnId id) {
    const auto [entry, is_new] = positions_.try_emplace(id, positions_.size());
    if (is_new) request_.columns.push_back(columns_[id]);
    return entry->second;
  }

  ExprPtr ByPosition(const ExprPtr& expr) {
    return RenumberColumns(expr, [&](logical::ColumnId id) { return PositionOf(id); });
  }

  void KeepRemainder(logical::Scan& scan, logical::Aggregate& aggregate) {
    scan.outputs.clear();
    for (const ColumnDef& output : scan.plan->outputs) scan.outputs.push_back(columns_.Add(output));
    const auto by_id = [&](const ExprPtr& expr) {
      return RenumberColumns(expr, [&](size_t at) { return scan.outputs[at]; });
    };
    const AggregateSpec& remainder = *scan.plan->aggregate;
    std::ranges::transform(remainder.keys, aggregate.keys.begin(), by_id);
    for (size_t i = 0; i < aggregate.calls.size(); ++i)
      aggregate.calls[i] = {remainder.calls[i].kind, by_id(remainder.calls[i].argument)};
  }

  logical::Columns& columns_;
  ScanRequest request_;
  std::map<logical::ColumnId, size_t> positions_;
};

}  // namespace

void PlanScans(logical::Plan& plan) {
  VisitUpwards(plan.root, [&](logical::NodePtr& node) {
    for (const logical::NodePtr& input : node->inputs) {
      if (auto* scan = input->As<logical::Scan>())
        ScanPlanner(plan.columns).Plan(*scan, node->As<logical::Aggregate>());
    }
  });
}

}  // namespace trawl::fe
