#pragma once

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// Joins `outer` with a subquery that may use its columns, and leaves the subquery with no use of them.
//
// Where the subquery only filters by them, those filters become the join's conditions. Otherwise it is run once over
// the distinct values of those columns, which come from `domain`, and is joined back on them. That is `outer`, or is
// reached from it by first inputs.
void JoinSubquery(logical::Join join, logical::NodePtr subquery, const logical::Node& domain, logical::Columns& columns,
                  logical::NodePtr& outer);

// The same for a subquery of one value, which it returns.
ExprPtr JoinScalarSubquery(logical::NodePtr subquery, const logical::Node& domain, logical::Columns& columns,
                           logical::NodePtr& outer);

}  // namespace trawl::fe
