#pragma once

#include <optional>
#include <vector>

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// Says that rows with equal keys are in one place, which their hash chooses.
struct Partitioning {
  std::vector<logical::ColumnSet> keys;  // each with all the columns that hold it; empty if nothing is known

  // If the place is the backend that reads a table's bucket: that by bucket, with 0 for one that is not read.
  // Otherwise it is the driver that a shuffle chose.
  std::vector<int64_t> bucket_backends;
  std::optional<int> scan;  // the node that reads those buckets, if rows stay with the driver that read them

  bool is_by_bucket() const { return !bucket_backends.empty(); }

  // For each key, the position of an expression that holds it; nothing unless there is one for all.
  std::optional<std::vector<size_t>> Among(const ExprList& exprs) const;
  // That of a node whose first outputs have these definitions.
  Partitioning Through(std::span<const logical::ColumnId> outputs, const ExprList& definitions) const;
  // Takes note that the two are equal in all rows.
  void Equate(const Expr& a, const Expr& b);
  // Whether equal keys are in the same place under both.
  bool IsAlignedWith(const Partitioning& other) const;
};

}  // namespace trawl::fe
