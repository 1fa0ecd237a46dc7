#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/exec/operator.h"
#include "core/exec/query_state.h"
#include "core/exec/row_order.h"
#include "core/expr/aggregate.h"
#include "core/expr/expr.h"

namespace trawl {

// Where a row's frame begins or ends. It never leaves the row's partition.
struct FrameEdge {
  enum class Kind : uint8_t {
    kRows,   // `offset` rows after the row
    kPeers,  // with the rows that tie with it
    kValue,  // where the one sort key meets the row's value in `column`
  };
  static constexpr int64_t kUnbounded = int64_t{1} << 40;

  Kind kind = Kind::kRows;
  int64_t offset = 0;
  size_t column = 0;

  bool operator==(const FrameEdge&) const = default;
};

// The binder writes the other window functions in terms of these.
struct WindowCall {
  enum class Kind : uint8_t { kAggregate, kNthValue, kLastValue, kDenseRank };

  Kind kind = Kind::kAggregate;
  size_t argument = 0;
  FrameEdge begin;
  FrameEdge end;
  AggregateKind aggregate = AggregateKind::kCount;
  int64_t nth = 1;  // a kLastValue counts from the frame's end
  bool ignores_nulls = false;
  std::optional<ExprPtr> finish;  // makes the result of an aggregate's state, which is its column 0

  bool operator==(const WindowCall&) const = default;
};

// The input is sorted by `keys`, of which the first tell its partitions apart. The output is the input and then the
// calls.
struct WindowSpec {
  std::vector<SortKey> keys;
  size_t partition_keys = 0;
  std::vector<WindowCall> calls;

  // Each place that names a column.
  std::vector<size_t*> Columns();
};

// It holds one partition at a time, or a batch of small ones. `query` outlives it.
std::unique_ptr<Operator> MakeWindow(std::span<const Type> input_types, WindowSpec spec, const QueryState& query);

}  // namespace trawl
