#pragma once

#include <memory>
#include <vector>

#include "core/exec/operator.h"
#include "core/expr/expr.h"

namespace trawl {

// The operators that hold no more than the batch in hand.

std::unique_ptr<Operator> MakeFilter(ExprPtr predicate);

// Emits each batch once for each list of expressions.
std::unique_ptr<Operator> MakeProject(std::vector<ExprList> projections);

std::unique_ptr<Operator> MakeLimit(uint64_t offset, uint64_t count);

std::unique_ptr<Source> MakeValuesSource(std::vector<Batch> batches);

}  // namespace trawl
