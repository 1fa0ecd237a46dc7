#pragma once

#include <set>
#include <vector>

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

struct GroupingSet {
  std::set<size_t> keys;  // by their positions in the aggregate
  ExprList marks;         // constants that its rows carry
};

// Makes an aggregate give the groups of each set, with the keys that are not in it NULL. `mark_ids` are further
// outputs.
logical::NodePtr AggregateBySets(logical::NodePtr aggregate, const std::vector<GroupingSet>& sets,
                                 const std::vector<logical::ColumnId>& mark_ids, logical::Columns& columns);

}  // namespace trawl::fe
