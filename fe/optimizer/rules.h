#pragma once

#include <functional>

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// One file each. Constants need no rule: they are folded as expressions are built.

class Estimator;

// Turns each further mention of a named Shared node into a Reuse, and drops the Shared nodes that have none.
void ShareRepeats(logical::Plan& plan);

// Gives a named Shared node a filter that passes the rows which any of its uses wants.
void FilterShared(logical::Plan& plan);

// From `a = b AND a < 5`, has the other side of the join test `b < 5`.
void InferFilters(logical::Plan& plan);

// Moves each conjunct as far down as it can go, which is into the scan if nothing is in the way.
// System tables then make their rows.
void PushFilters(logical::Plan& plan);
// Turns aggregates with DISTINCT into two plain ones: the first groups by the distinct values too.
void SplitDistinct(logical::Plan& plan);
// Orders inner joins by their estimated sizes, and puts the smaller side of each join on the right.
void OrderJoins(logical::Plan& plan, Estimator& estimator);
void ChooseBuildSide(logical::Node& node);

// Aggregates one side of a join before it is joined, where that leaves far fewer rows.
void PushAggregates(logical::Plan& plan, Estimator& estimator);

// Drops whatever computes a column that is not used.
void PruneColumns(logical::Plan& plan);

using PlanRunner = std::function<void(logical::Plan& plan, const std::function<void(const Batch&)>& consume)>;
// Runtime filters. Runs the small side of a join now, and adds its keys to the other side's scan as an IN list or a
// range. Tables so plan for them as for any other filter. `is_forced` sets aside whether that is expected to pay.
void NarrowScans(logical::Plan& plan, bool is_forced, const PlanRunner& run);

// Writes a projection into the projection or aggregate above it.
void InlineProjects(logical::Plan& plan);
// Tells sorts and scans how few rows are wanted.
void PushLimits(logical::Plan& plan);
// Asks each table how it will be read, and how much of the aggregate above it it takes over.
void PlanScans(logical::Plan& plan);

// NarrowScans goes between these two. The plans that it runs have been through the first.
void ShapePlan(logical::Plan& plan);
void FinishPlan(logical::Plan& plan);

// A test of the node's rows as one of its only input's, or null if it must stay above the node.
ExprPtr PassThrough(const ExprPtr& test, logical::Node& node);

// `expr` with each of `outputs` replaced by its definition. Null if it uses another column, or would grow too much.
ExprPtr Substitute(const ExprPtr& expr, std::span<const logical::ColumnId> outputs, const ExprList& definitions);

}  // namespace trawl::fe
