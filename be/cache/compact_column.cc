#include "be/cache/compact_column.h"

#include <algorithm>
#include <variant>

#include "core/column/integer_set.h"

namespace trawl::be {

// A value is `least + step * code`, or the dictionary's at that code.
struct CompactColumn::Codes {
  template <typename Get>
  void Fill(size_t rows, uint64_t greatest, Get code_of) {
    if (greatest > UINT8_MAX) codes = Buffer<uint16_t>();
    if (greatest > UINT16_MAX) codes = Buffer<uint32_t>();
    std::visit(
        [&](auto& narrow) {
          narrow.resize(rows);
          for (size_t row = 0; row < rows; ++row) narrow[row] = code_of(row);
        },
        codes);
  }

  std::variant<Buffer<uint8_t>, Buffer<uint16_t>, Buffer<uint32_t>> codes;
  Type type;
  int64_t least = 0;
  uint32_t step = 1;
  Buffer<bool> nulls;  // of integers; empty if there are none
};

CompactColumn CompactColumn::Pack(const Column& column) {
  constexpr int64_t kMicrosPerMilli = 1000;
  const size_t rows = column.size();
  const Type type = column.type();
  const auto codes = std::make_shared<Codes>();
  codes->type = type;
  CompactColumn packed(column);
  if (type.physical() == Physical::kString && column.positions()) {
    codes->Fill(rows, column.value_count(), [&](size_t row) { return (*column.positions())[row]; });
    packed.values_ = column.Values();
  } else if (type.physical() == Physical::kInt64) {
    const ColumnView<int64_t> view = column.view<int64_t>();
    const IntegerRange range = IntegerRange::Of(column);
    codes->least = range.least;
    bool is_in_millis = type.id == TypeId::kDateTime;
    for (size_t row = 0; is_in_millis && row < rows; ++row) is_in_millis = view[row] % kMicrosPerMilli == 0;
    codes->step = is_in_millis ? kMicrosPerMilli : 1;
    const auto code_of = [&](uint64_t value) {
      value -= codes->least;
      return is_in_millis ? value / kMicrosPerMilli : value;
    };
    if (code_of(range.greatest) > UINT32_MAX) return packed;
    codes->Fill(rows, code_of(range.greatest), [&](size_t row) { return view.is_null(row) ? 0 : code_of(view[row]); });
    for (size_t row = 0; column.may_have_nulls() && row < rows; ++row) codes->nulls.push_back(view.is_null(row));
    packed.values_ = {};
  } else {
    return packed;
  }
  packed.codes_ = codes;
  return packed;
}

size_t CompactColumn::size() const {
  return codes_ ? std::visit([](const auto& codes) { return codes.size(); }, codes_->codes) : values_.size();
}

size_t CompactColumn::held_bytes() const {
  if (!codes_) return values_.held_bytes();
  return (values_.size() > 0 ? values_.held_bytes() : 0) + codes_->nulls.size() +
         std::visit([](const auto& codes) { return codes.size() * sizeof(codes[0]); }, codes_->codes);
}

template <typename RowAt>
Column CompactColumn::Decode(size_t count, RowAt row_at) const {
  const auto decode = [&](auto* __restrict out, auto value_of) {
    std::visit(
        [&](const auto& narrow) {
          const auto* __restrict codes = narrow.data();
          for (size_t i = 0; i < count; ++i) out[i] = value_of(codes[row_at(i)]);
        },
        codes_->codes);
  };
  if (values_.size() > 0) {
    Selection positions(count);
    decode(positions.data(), std::identity());
    return values_.WithPositions(Share(std::move(positions)));
  }
  ColumnBuilder integers(codes_->type);
  auto* values = integers.Extend<int64_t>(count);
  const auto least = static_cast<uint64_t>(codes_->least);
  if (codes_->step == 1) {
    decode(values, [least](uint32_t code) { return static_cast<int64_t>(least + code); });
  } else {
    decode(values,
           [least, step = uint64_t{codes_->step}](uint32_t code) { return static_cast<int64_t>(least + step * code); });
  }
  for (size_t i = 0; !codes_->nulls.empty() && i < count; ++i) {
    if (!codes_->nulls[row_at(i)]) continue;
    values[i] = 0;
    integers.SetNull(i);
  }
  return integers.Finish();
}

Column CompactColumn::Unpack() const { return codes_ ? Decode(size(), std::identity()) : values_; }

Column CompactColumn::Unpack(const SelectionPtr& rows) const {
  return codes_ ? Decode(rows->size(), [places = rows->data()](size_t i) { return places[i]; }) : values_.Take(rows);
}

}  // namespace trawl::be
