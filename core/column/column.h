#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include "core/base/memory.h"
#include "core/column/string_ref.h"
#include "core/column/type.h"
#include "core/column/value.h"

namespace trawl {

using RowIndex = uint32_t;
using Selection = Buffer<RowIndex>;
using SelectionPtr = std::shared_ptr<const Selection>;

// Calls `function.operator()<T>()` with the C++ type that holds values of `type`.
template <typename Function>
decltype(auto) WithPhysical(Type type, Function&& function) {
  switch (type.physical()) {
    case Physical::kBool:
      return function.template operator()<uint8_t>();
    case Physical::kInt64:
      return function.template operator()<int64_t>();
    case Physical::kInt128:
      return function.template operator()<Int128>();
    case Physical::kDouble:
      return function.template operator()<double>();
    case Physical::kString:
      break;
  }
  return function.template operator()<StringRef>();
}

// Reads a column of any encoding. Valid while the column is.
template <typename T>
struct ColumnView {
  const T* values;
  const uint8_t* nulls;      // null if no value is NULL
  const RowIndex* position;  // null unless the column is a dictionary
  size_t row_mask;           // 0 for a constant, all ones otherwise

  size_t slot(size_t row) const { return position != nullptr ? position[row] : row & row_mask; }
  const T& operator[](size_t row) const { return values[slot(row)]; }
  bool is_null(size_t row) const { return nulls != nullptr && nulls[slot(row)] != 0; }

  // Calls `function` with a function from a row to its value. A loop within is so compiled for each encoding.
  template <typename Function>
  [[gnu::always_inline]] void WithReader(Function function) const {
    if (position != nullptr)
      return function([values = values, position = position](size_t row) -> const T& { return values[position[row]]; });
    if (row_mask == 0) return function([values = values](size_t) -> const T& { return *values; });
    function([values = values](size_t row) -> const T& { return values[row]; });
  }

  // Calls `visit(row, value)` for each that is not NULL.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachPresent(size_t rows, Visit visit) const {
    if (nulls == nullptr)
      return WithReader([&](auto at) {
        for (size_t row = 0; row < rows; ++row) visit(row, at(row));
      });
    for (size_t row = 0; row < rows; ++row) {
      if (!is_null(row)) visit(row, (*this)[row]);
    }
  }
};

class Column;

// A flat run of values that can grow. The slot of a NULL holds zero or the empty string.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(Type type);

  Type type() const { return type_; }
  size_t size() const { return size_; }
  size_t bytes() const { return values_.size() + heap_.bytes(); }
  bool has_nulls() const { return !nulls_.empty(); }
  void Reserve(size_t rows) { values_.reserve(rows * width_); }

  template <typename T>
  void Append(T value) {
    if constexpr (std::is_same_v<T, StringRef>) {
      if (!value.is_inline()) value = heap_.Copy(value.view());
    }
    AppendSlot(value);
  }
  void AppendString(std::string_view text) { AppendSlot(heap_.Copy(text)); }
  // For any type that is held as an integer.
  void AppendInteger(Int128 value) {
    if (width_ == sizeof(int64_t)) return AppendSlot(static_cast<int64_t>(value));
    width_ == 1 ? AppendSlot(static_cast<uint8_t>(value)) : AppendSlot(value);
  }
  void AppendNull();
  void AppendValue(const Value& value);
  void AppendColumn(const Column& column);
  void AppendRows(const Column& column, std::span<const RowIndex> rows);

  // For filling out of order: grows to `rows` zeros, then writes them through the pointer and the setters.
  template <typename T>
  T* Resize(size_t rows) {
    GrowTo(rows);
    return reinterpret_cast<T*>(values_.data());
  }
  // Adds values that are not yet set, and returns the first.
  template <typename T>
  T* Extend(size_t count) {
    values_.resize((size_ + count) * sizeof(T));
    if (has_nulls()) nulls_.resize(size_ + count, 0);
    return reinterpret_cast<T*>(values_.data()) + std::exchange(size_, size_ + count);
  }
  StringRef Keep(std::string_view text) { return heap_.Copy(text); }
  void SetNull(size_t row);
  // Row i of `column` goes to `rows[i]`.
  void Scatter(const Column& column, std::span<const RowIndex> rows);
  void GrowTo(size_t rows);

  template <typename T>
  ColumnView<T> view() const {
    return {reinterpret_cast<const T*>(values_.data()), has_nulls() ? nulls_.data() : nullptr, nullptr, ~size_t{0}};
  }

  // Leaves the builder empty.
  Column Finish();

 private:
  template <typename T>
  void AppendSlot(T value) {
    values_.resize((size_ + 1) * sizeof(T));
    reinterpret_cast<T*>(values_.data())[size_++] = value;
    if (has_nulls()) nulls_.push_back(0);
  }
  template <typename From, typename To>
  void CopyRows(const Column& column, size_t count, From from, To to);

  Type type_;
  size_t width_;
  size_t size_ = 0;
  Buffer<char> values_;
  Buffer<uint8_t> nulls_;  // empty until the first NULL
  StringHeap heap_;
};

// Immutable, cheap to copy, and safe to share between threads. It is flat, one constant, or a dictionary: positions
// in flat values. A filter makes dictionaries that share one selection vector, and so copies no value.
class Column {
 public:
  Column() = default;
  static Column Constant(Type type, const Value& value, size_t rows);

  Type type() const { return values_->type(); }
  size_t size() const { return size_; }
  bool is_constant() const { return constant_; }
  bool is_flat() const { return !constant_ && !positions_; }
  bool may_have_nulls() const { return values_->has_nulls(); }
  const SelectionPtr& positions() const { return positions_; }

  // The flat values that a dictionary's positions, or a constant's rows, refer to.
  Column Values() const;
  size_t value_count() const { return values_->size(); }

  // The memory that it keeps alive.
  size_t held_bytes() const { return values_->bytes() + (positions_ ? size_ * sizeof(RowIndex) : 0); }
  // What a flat copy would take.
  size_t PlainBytes() const;

  template <typename T>
  ColumnView<T> view() const {
    ColumnView<T> view = values_->view<T>();
    view.position = positions_ ? positions_->data() : nullptr;
    if (constant_) view.row_mask = 0;
    return view;
  }
  bool IsNull(size_t row) const { return view<char>().is_null(row); }
  Value ValueAt(size_t row) const;

  Column Take(const SelectionPtr& rows) const;
  // A column of the same values under other positions.
  Column WithPositions(SelectionPtr positions) const;
  // The first value, `rows` times. The column must not be a dictionary.
  Column Repeat(size_t rows) const;

 private:
  friend class ColumnBuilder;

  std::shared_ptr<const ColumnBuilder> values_;
  SelectionPtr positions_;
  size_t size_ = 0;
  bool constant_ = false;
};

// A flat copy, with one more row.
Column WithNullAtEnd(const Column& column);

// The rows from `begin` up to `end`.
Selection RowsBetween(size_t begin, size_t end);
// The places of the bytes that are 1. The others are 0.
Selection RowsWhereSet(std::span<const uint8_t> flags);
inline Selection AllRows(size_t count) { return RowsBetween(0, count); }

inline SelectionPtr Share(Selection selection) { return std::make_shared<const Selection>(std::move(selection)); }
inline SelectionPtr SelectRange(size_t begin, size_t end) { return Share(RowsBetween(begin, end)); }

}  // namespace trawl
