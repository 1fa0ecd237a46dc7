#pragma once

#include "core/expr/expr.h"

namespace trawl {

Column Evaluate(const Expr& expr, const Batch& batch);
Batch EvaluateAll(std::span<const ExprPtr> exprs, const Batch& batch);

// The rows for which `predicate` is true.
Batch FilterBatch(const Expr& predicate, const Batch& batch);

}  // namespace trawl
