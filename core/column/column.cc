#include "core/column/column.h"

#include <numeric>
#include <utility>

namespace trawl {

ColumnBuilder::ColumnBuilder(Type type)
    : type_(type), width_(WithPhysical(type, []<typename T> { return sizeof(T); })) {}

void ColumnBuilder::GrowTo(size_t rows) {
  values_.resize(rows * width_, 0);
  if (has_nulls()) nulls_.resize(rows, 0);
  size_ = rows;
}

void ColumnBuilder::SetNull(size_t row) {
  nulls_.resize(size_, 0);
  nulls_[row] = 1;
}

void ColumnBuilder::AppendNull() {
  GrowTo(size_ + 1);
  SetNull(size_ - 1);
}

void ColumnBuilder::AppendValue(const Value& value) {
  if (value.is_null()) return AppendNull();
  if (type_.physical() == Physical::kString) return AppendString(value.text());
  type_.is_floating() ? Append(value.floating()) : AppendInteger(value.integer());
}

template <typename From, typename To>
void ColumnBuilder::CopyRows(const Column& column, size_t count, From from, To to) {
  WithPhysical(type_, [&]<typename T> {
    const ColumnView<T> source = column.view<T>();
    T* target = reinterpret_cast<T*>(values_.data());
    for (size_t i = 0; i < count; ++i) {
      T value = source[from(i)];
      if constexpr (std::is_same_v<T, StringRef>) {
        if (!value.is_inline()) value = heap_.Copy(value.view());
      }
      target[to(i)] = value;
    }
  });
  if (!column.may_have_nulls()) return;
  for (size_t i = 0; i < count; ++i) {
    if (column.IsNull(from(i))) SetNull(to(i));
  }
}

void ColumnBuilder::AppendColumn(const Column& column) {
  const size_t first = size_;
  GrowTo(first + column.size());
  CopyRows(column, column.size(), std::identity(), [first](size_t i) { return first + i; });
}

void ColumnBuilder::AppendRows(const Column& column, std::span<const RowIndex> rows) {
  const size_t first = size_;
  GrowTo(first + rows.size());
  const auto from = [rows](size_t i) { return rows[i]; };
  CopyRows(column, rows.size(), from, [first](size_t i) { return first + i; });
}

void ColumnBuilder::Scatter(const Column& column, std::span<const RowIndex> rows) {
  CopyRows(column, rows.size(), std::identity(), [rows](size_t i) { return rows[i]; });
}

Column ColumnBuilder::Finish() {
  Column column;
  column.size_ = size_;
  column.values_ = std::make_shared<const ColumnBuilder>(std::exchange(*this, ColumnBuilder(type_)));
  return column;
}

Column Column::Constant(Type type, const Value& value, size_t rows) {
  ColumnBuilder builder(type);
  builder.AppendValue(value);
  return builder.Finish().Repeat(rows);
}

Value Column::ValueAt(size_t row) const {
  if (IsNull(row)) return {};
  return WithPhysical(type(), [&]<typename T> {
    const T& value = view<T>()[row];
    if constexpr (std::is_same_v<T, StringRef>) {
      return Value::Text(std::string(value.view()));
    } else if constexpr (std::is_same_v<T, double>) {
      return Value::Double(value);
    } else {
      return Value::Integer(value);
    }
  });
}

Column Column::Take(const SelectionPtr& rows) const {
  if (constant_) return Repeat(rows->size());
  if (!positions_) return WithPositions(rows);
  Selection composed(rows->size());
  for (size_t i = 0; i < rows->size(); ++i) composed[i] = (*positions_)[(*rows)[i]];
  return WithPositions(Share(std::move(composed)));
}

Column Column::WithPositions(SelectionPtr positions) const {
  Column column;
  column.values_ = values_;
  column.size_ = positions->size();
  column.positions_ = std::move(positions);
  return column;
}

Column Column::Values() const {
  Column column;
  column.values_ = values_;
  column.size_ = values_->size();
  return column;
}

size_t Column::PlainBytes() const {
  return WithPhysical(type(), [&]<typename T> {
    size_t bytes = size_ * sizeof(T);
    if constexpr (std::is_same_v<T, StringRef>) {
      const ColumnView<T> strings = view<T>();
      for (size_t row = 0; row < size_; ++row) bytes += strings[row].is_inline() ? 0 : strings[row].size();
    }
    return bytes;
  });
}

Column Column::Repeat(size_t rows) const {
  Column column;
  column.values_ = values_;
  column.size_ = rows;
  column.constant_ = true;
  return column;
}

Column WithNullAtEnd(const Column& column) {
  ColumnBuilder copy(column.type());
  copy.AppendColumn(column);
  copy.AppendNull();
  return copy.Finish();
}

Selection RowsBetween(size_t begin, size_t end) {
  Selection rows(end - begin);
  std::iota(rows.begin(), rows.end(), static_cast<RowIndex>(begin));
  return rows;
}

}  // namespace trawl
