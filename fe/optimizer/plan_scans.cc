#include <algorithm>

#include "fe/optimizer/rules.h"
#include "fe/optimizer/scan_request.h"

namespace trawl::fe {
namespace {

void KeepRemainder(const ScanPlan& plan, logical::Scan& scan, logical::Aggregate& aggregate,
                   const AggregateSpec& remainder, logical::Columns& columns) {
  scan.outputs.clear();
  for (const ColumnDef& output : plan.outputs) scan.outputs.push_back(columns.Add(output));
  const auto by_id = [&](const ExprPtr& expr) {
    return RenumberColumns(expr, [&](size_t at) { return scan.outputs[at]; });
  };
  std::ranges::transform(remainder.keys, aggregate.keys.begin(), by_id);
  for (size_t i = 0; i < aggregate.calls.size(); ++i)
    aggregate.calls[i] = {remainder.calls[i].kind, by_id(remainder.calls[i].argument)};
}

}  // namespace

void PlanScans(logical::Plan& plan) {
  VisitUpwards(plan.root, [&](logical::NodePtr& node) {
    auto* above = node->As<logical::Aggregate>();
    for (const logical::NodePtr& input : node->inputs) {
      auto* scan = input->As<logical::Scan>();
      if (scan == nullptr) continue;
      const ScanPlan& planned =
          scan->plan.emplace(scan->table->PlanScan(ScanRequester(plan.columns).Request(*scan, above)));
      if (above != nullptr && planned.aggregate)
        KeepRemainder(planned, *scan, *above, *planned.aggregate, plan.columns);
    }
  });
}

}  // namespace trawl::fe
