#include "core/column/column.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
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
    T* __restrict target = reinterpret_cast<T*>(values_.data());
    column.view<T>().WithReader([&](auto at) {
      for (size_t i = 0; i < count; ++i) {
        T value = at(from(i));
        if constexpr (std::is_same_v<T, StringRef>) {
          if (!value.is_inline()) value = heap_.Copy(value.view());
        }
        target[to(i)] = value;
      }
    });
  });
  if (!column.may_have_nulls()) return;
  const ColumnView<char> source = column.view<char>();
  for (size_t i = 0; i < count; ++i) {
    if (source.is_null(from(i))) SetNull(to(i));
  }
}

void ColumnBuilder::AppendColumn(const Column& column) {
  const size_t first = size_;
  WithPhysical(type_, [&]<typename T> { Extend<T>(column.size()); });
  CopyRows(column, column.size(), std::identity(), [first](size_t i) { return first + i; });
}

void ColumnBuilder::AppendRows(const Column& column, std::span<const RowIndex> rows) {
  const size_t first = size_;
  WithPhysical(type_, [&]<typename T> { Extend<T>(rows.size()); });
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
  std::ranges::transform(*rows, composed.begin(),
                         [positions = positions_->data()](RowIndex row) { return positions[row]; });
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

// Eight flags at a time become one byte, which chooses a list of places.
Selection RowsWhereSet(std::span<const uint8_t> flags) {
  using Eight = std::array<RowIndex, 8>;
  static constexpr auto kPlaces = [] {
    std::array<Eight, 256> places{};
    for (size_t byte = 0; byte < places.size(); ++byte) {
      for (size_t bits = byte, count = 0; bits != 0; bits &= bits - 1) places[byte][count++] = std::countr_zero(bits);
    }
    return places;
  }();
  Selection rows(flags.size());
  RowIndex* __restrict next = rows.data();
  RowIndex row = 0;
  for (; row + 8 <= flags.size(); row += 8) {
    uint64_t word = 0;
    std::memcpy(&word, flags.data() + row, sizeof(word));
    const uint64_t byte = word * 0x0102040810204080 >> 56;
    for (size_t i = 0; i < 8; ++i) next[i] = kPlaces[byte][i] + row;
    next += std::popcount(byte);
  }
  for (; row < flags.size(); next += flags[row++]) *next = row;
  rows.resize(next - rows.data());
  return rows;
}

Selection RowsBetween(size_t begin, size_t end) {
  Selection rows(end - begin);
  std::iota(rows.begin(), rows.end(), static_cast<RowIndex>(begin));
  return rows;
}

}  // namespace trawl
