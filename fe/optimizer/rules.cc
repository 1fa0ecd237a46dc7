#include "fe/optimizer/rules.h"

#include "fe/optimizer/estimator.h"

namespace trawl::fe {

void ShapePlan(logical::Plan& plan) {
  ShareRepeats(plan);
  PushFilters(plan);
  if (logical::Contains<logical::Shared>(*plan.root)) {
    FilterShared(plan);
    PushFilters(plan);
  }
  if (logical::Contains<logical::Join>(*plan.root)) {
    InferFilters(plan);
    InlineProjects(plan);
    Estimator estimator(plan);
    OrderJoins(plan, estimator);
    PushAggregates(plan, estimator);
  }
  PruneColumns(plan);
}

void FinishPlan(logical::Plan& plan) {
  for (const auto rule : {InlineProjects, SplitDistinct, PushLimits, PlanScans}) rule(plan);
}

}  // namespace trawl::fe
