#pragma once

#include <optional>
#include <utility>

#include "core/column/batch.h"
#include "core/olap/shape.h"

namespace trawl::be {

// Makes one row of the rows that have the same key, as each column says. Rows are in the schema's RowShape.
class RowMerger {
 public:
  explicit RowMerger(const olap::Schema& schema);

  // Whether the latest row is all that counts.
  bool only_replaces() const;

  // Row i belongs to `groups[i]`, and every group has a row. The later row is the newer. Fails if a sum overflows.
  Batch Merge(const Batch& rows, std::span<const RowIndex> groups, size_t group_count) const;

  // For rows that come sorted by key: gives those whose key is known to have ended.
  Batch AddSorted(Batch rows);
  Batch Finish() { return std::exchange(open_row_, {}); }

 private:
  const olap::Shape shape_;
  std::vector<olap::TableColumn> columns_;  // in the shape's order
  Batch open_row_;
};

}  // namespace trawl::be
