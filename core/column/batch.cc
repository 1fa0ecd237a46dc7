#include "core/column/batch.h"

#include <algorithm>
#include <utility>

namespace trawl {

Batch Batch::Take(const SelectionPtr& selection) const {
  Batch taken{{}, selection->size()};
  taken.columns.reserve(columns.size());
  const Selection* composed_from = nullptr;  // neighbours mostly share their positions, which are composed once
  SelectionPtr composed;
  for (const Column& column : columns) {
    if (column.positions() && column.positions().get() == composed_from) {
      taken.columns.push_back(column.WithPositions(composed));
      continue;
    }
    taken.columns.push_back(column.Take(selection));
    if (column.positions()) {
      composed_from = column.positions().get();
      composed = taken.columns.back().positions();
    }
  }
  return taken;
}

Batch Batch::Slice(size_t begin, size_t end) const {
  return begin == 0 && end == rows ? *this : Take(SelectRange(begin, end));
}

Batch Batch::Columns(size_t begin, size_t end) const {
  const std::span some = std::span(columns).subspan(begin, end - begin);
  return {{some.begin(), some.end()}, rows};
}

size_t Batch::PlainBytes() const {
  size_t bytes = 0;
  for (const Column& column : columns) bytes += column.PlainBytes();
  return bytes;
}

std::vector<Type> Batch::types() const {
  std::vector<Type> all(columns.size());
  std::ranges::transform(columns, all.begin(), &Column::type);
  return all;
}

BatchBuilder::BatchBuilder(std::span<const Type> types) {
  columns_.reserve(types.size());
  for (const Type type : types) columns_.emplace_back(type);
}

size_t BatchBuilder::bytes() const {
  size_t total = 0;
  for (const ColumnBuilder& column : columns_) total += column.bytes();
  return total;
}

void BatchBuilder::AppendRow(std::span<const Value> values) {
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].AppendValue(values[i]);
  EndRow();
}

void BatchBuilder::Append(const Batch& batch) {
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].AppendColumn(batch.columns[i]);
  rows_ += batch.rows;
}

void BatchBuilder::AppendRows(const Batch& batch, std::span<const RowIndex> rows) {
  for (size_t i = 0; i < columns_.size(); ++i) columns_[i].AppendRows(batch.columns[i], rows);
  rows_ += rows.size();
}

Batch BatchBuilder::Finish() {
  Batch batch{{}, std::exchange(rows_, 0)};
  batch.columns.reserve(columns_.size());
  for (ColumnBuilder& column : columns_) batch.columns.push_back(column.Finish());
  return batch;
}

}  // namespace trawl
