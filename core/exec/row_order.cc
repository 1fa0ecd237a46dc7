#include "core/exec/row_order.h"

#include <algorithm>
#include <bit>

namespace trawl {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

uint64_t Prefix(uint8_t value) { return value + 1; }
uint64_t Prefix(int64_t value) { return static_cast<uint64_t>(value) ^ kSignBit; }
uint64_t Prefix(Int128 value) { return Prefix(static_cast<int64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX))); }

uint64_t Prefix(double value) {
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

uint64_t Prefix(const StringRef& value) {
  uint64_t bytes = 0;  // an inline string is padded with zeros, and any other is longer than this
  std::memcpy(&bytes, value.view().data(), sizeof(bytes));
  return __builtin_bswap64(bytes);
}

}  // namespace

std::vector<SortKey> AscendingKeys(size_t first_columns) {
  std::vector<SortKey> keys(first_columns);
  for (size_t i = 0; i < first_columns; ++i) keys[i].column = i;
  return keys;
}

Buffer<uint64_t> RowOrder::Prefixes(const Batch& batch) const {
  const SortKey& key = keys_[0];
  const uint64_t flip = key.descending ? UINT64_MAX : 0;
  const uint64_t of_null = key.nulls_first ? 0 : UINT64_MAX;
  Buffer<uint64_t> prefixes(batch.rows);
  WithPhysical(batch.columns[key.column].type(), [&]<typename T> {
    const ColumnView<T> view = batch.columns[key.column].view<T>();
    for (size_t row = 0; row < batch.rows; ++row)
      prefixes[row] = view.is_null(row) ? of_null : Prefix(view[row]) ^ flip;
  });
  return prefixes;
}

bool RowOrder::Precedes(const Batch& a, size_t a_row, const Batch& b, size_t b_row) const {
  for (const SortKey& key : keys_) {
    const int order = WithPhysical(a.columns[key.column].type(), [&]<typename T> {
      const ColumnView<T> x = a.columns[key.column].view<T>();
      const ColumnView<T> y = b.columns[key.column].view<T>();
      if (x.is_null(a_row) != y.is_null(b_row)) return x.is_null(a_row) == key.nulls_first ? -1 : 1;
      if (x[a_row] == y[b_row]) return 0;
      return (x[a_row] < y[b_row]) != key.descending ? -1 : 1;
    });
    if (order != 0) return order < 0;
  }
  return false;
}

}  // namespace trawl
