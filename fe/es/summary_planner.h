#pragma once

#include <optional>

#include "core/es/scan.h"
#include "core/exec/hash_aggregate.h"

namespace trawl::fe {

// An aggregate in two parts: a summary that the server can compute for each shard, and what remains to be done over
// the summary's rows.
struct SummaryPlan {
  es::Summary summary;
  ExprList outputs;  // the summary's row for a single document
  std::vector<ColumnDef> columns;
  AggregateSpec remainder;
};

// The server groups by bare columns, or by spans of time; the engine evaluates the real keys over those groups. So
// any key can be pushed, and whether that pays is a matter of how many groups there are. Nothing if there would be
// too many levels of them.
std::optional<SummaryPlan> PlanSummary(const AggregateSpec& aggregate, const std::vector<ColumnDef>& columns,
                                       const std::string& time_zone);

}  // namespace trawl::fe
