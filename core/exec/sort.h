#pragma once

#include <memory>
#include <vector>

#include "core/exec/operator.h"
#include "core/exec/query_state.h"
#include "core/exec/row_order.h"
#include "core/exec/spill.h"

namespace trawl {

inline constexpr uint64_t kNoLimit = UINT64_MAX;

// Emits the first `limit` rows in order, and holds no more than a small multiple of that. What does not fit in memory
// goes to disk.
std::unique_ptr<Operator> MakeSort(std::span<const Type> types, const std::vector<SortKey>& keys, uint64_t limit,
                                   const Spiller& spiller);

}  // namespace trawl
