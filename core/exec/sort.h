#pragma once

#include <memory>
#include <vector>

#include "core/exec/operator.h"
#include "core/exec/query_state.h"
#include "core/exec/row_order.h"

namespace trawl {

inline constexpr uint64_t kNoLimit = UINT64_MAX;

// Emits the first `limit` rows in order, and holds no more than a small multiple of that. `query` outlives it.
std::unique_ptr<Operator> MakeSort(std::span<const Type> types, std::vector<SortKey> keys, uint64_t limit,
                                   const QueryState& query);

}  // namespace trawl
