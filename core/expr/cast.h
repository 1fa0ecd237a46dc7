#pragma once

#include "core/expr/expr.h"

namespace trawl {

// Text that is not a value of the target type becomes NULL; a value too large for it is an error.
// Fails at once if there is no cast between the two types.
Kernel CastKernel(Type from, Type to);

}  // namespace trawl
