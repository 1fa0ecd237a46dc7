#pragma once

#include "core/expr/expr.h"

namespace trawl {

// Both take the operands of an AND or an OR, and put one test in place of several that compare the same thing with
// literals. A long list then costs a row no more than a short one.

// `a = 1 OR a = 2` becomes `a IN (1, 2)`, and `a != 1 AND a != 2` its negation: one lookup here, and one clause on a
// search server.
ExprList MergeEqualities(ExprKind connective, ExprList operands);

// Ranges become one binary search, which can be evaluated but not planned with. Empty if there are none such.
ExprList FuseRanges(ExprKind connective, const ExprList& operands);

}  // namespace trawl
