#pragma once

#include <memory>
#include <vector>

#include "core/exec/operator.h"
#include "core/exec/row_order.h"

namespace trawl {

using Sources = std::vector<std::unique_ptr<Source>>;

// The batches of all inputs, as they come.
std::unique_ptr<Source> MakeUnion(Sources inputs);

// The rows of sorted inputs, in order. It holds one batch of each.
std::unique_ptr<Source> MakeSortedMerge(Sources inputs, std::vector<Type> types, std::vector<SortKey> keys);

}  // namespace trawl
