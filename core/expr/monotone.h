#pragma once

#include <optional>

#include "core/expr/expr.h"

namespace trawl {

// An expression that never falls as its one column rises, such as `date(ts)` or a widening cast. Comparing it with
// a constant is so a range of the column.

// That column, or null if `expr` is not known to be such. A bare column is its own.
const Expr* MonotoneColumn(const Expr& expr);

// The least value of the column at which `expr` reaches `bound`, or passes it if `strictly`; one more than the
// column's greatest value if it never does. The column is exact or temporal. Nothing if `expr` fails on the way.
std::optional<Int128> FirstValueReaching(const ExprPtr& expr, const Value& bound, bool strictly);

// A test that is true just where `test` is `wanted`, and that may be a range where `test` is not. Null if none is
// known.
ExprPtr Restated(const Expr& test, bool wanted);

}  // namespace trawl
