#pragma once

#include "core/expr/expr.h"

namespace trawl {

Column Evaluate(const Expr& expr, const Batch& batch);
Batch EvaluateAll(std::span<const ExprPtr> exprs, const Batch& batch);

// Only the columns that `predicate` uses need be there.
Selection RowsWhereTrue(const Expr& predicate, const Batch& batch);
// Narrows `rows`, which ascend. Only the columns that `predicate` uses need be there.
void KeepWhereTrue(const Expr& predicate, const Batch& batch, Selection& rows);

// Makes one conjunct of the two ends of a range, or of many ranges, which are quicker tested together.
ExprList GroupCheapTests(const ExprList& conjuncts);
// The rows for which `predicate` is true.
Batch FilterBatch(const Expr& predicate, const Batch& batch);

}  // namespace trawl
