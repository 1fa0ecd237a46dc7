#pragma once

#include <vector>

#include "core/column/batch.h"
#include "core/olap/schema.h"

namespace trawl::olap {

// Which columns choose a row's partition and its bucket. Its bucket is the ShareOf the hash of the bucket columns,
// or any if there are none.
struct Distribution {
  std::vector<ColumnId> partition_columns;
  std::vector<ColumnId> bucket_columns;
};

// From `lower` up to, but without, `upper`. Each has a value for every partition column, and NULL is the least value.
struct KeyRange {
  std::vector<Value> lower;
  std::vector<Value> upper;  // empty for no limit

  bool EndsAfter(const std::vector<Value>& key) const { return upper.empty() || key < upper; }
};

inline constexpr RowIndex kNoPartition = UINT32_MAX;

// Finds the partition of rows.
class PartitionFinder {
 public:
  // `ranges` ascend, and do not overlap. `types` are those of the partition columns.
  PartitionFinder(const std::vector<KeyRange>& ranges, std::span<const Type> types);

  // For each row of a batch of the partition columns: a position in `ranges`, or kNoPartition.
  Selection Find(const Batch& keys) const;

 private:
  Batch bounds_;  // lower, upper, lower, upper ...; the last upper may be missing
};

}  // namespace trawl::olap
