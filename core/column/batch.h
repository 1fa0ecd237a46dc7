#pragma once

#include <span>
#include <vector>

#include "core/column/column.h"

namespace trawl {

// What producers aim at: enough rows to pay for a virtual call, few enough to stay in cache.
inline constexpr size_t kBatchRows = 4096;

// Columns of one length. There may be rows but no column, as under count(*).
struct Batch {
  std::vector<Column> columns;
  size_t rows = 0;

  Batch Take(const SelectionPtr& selection) const;
  Batch Slice(size_t begin, size_t end) const;
  // The same rows, with the columns from `begin` up to `end`.
  Batch Columns(size_t begin, size_t end) const;

  size_t PlainBytes() const;
  std::vector<Type> types() const;
};

class BatchBuilder {
 public:
  explicit BatchBuilder(std::span<const Type> types);

  size_t rows() const { return rows_; }
  size_t bytes() const;
  std::span<const ColumnBuilder> columns() const { return columns_; }

  // A row is added by appending once to each column, and then ending it.
  ColumnBuilder& column(size_t index) { return columns_[index]; }
  void EndRow() { ++rows_; }
  void AppendRow(std::span<const Value> values);
  void Append(const Batch& batch);
  void AppendRows(const Batch& batch, std::span<const RowIndex> rows);

  // Leaves the builder empty.
  Batch Finish();

 private:
  std::vector<ColumnBuilder> columns_;
  size_t rows_ = 0;
};

}  // namespace trawl
