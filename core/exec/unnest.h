#pragma once

#include <memory>

#include "core/exec/operator.h"
#include "core/expr/expr.h"

namespace trawl {

// Repeats each row for each element of its longest array. The output is the input, an element of each array or NULL,
// and the element's position from 1.
struct UnnestSpec {
  ExprList arrays;
  bool keeps_empty = false;  // a row with no element comes once, with NULLs
};

std::unique_ptr<Operator> MakeUnnest(UnnestSpec spec);

}  // namespace trawl
