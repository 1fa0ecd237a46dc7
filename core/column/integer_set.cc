#include "core/column/integer_set.h"

#include <algorithm>

namespace trawl {

IntegerRange IntegerRange::Of(const Column& column) {
  const ColumnView<int64_t> view = column.view<int64_t>();
  const size_t rows = column.size();
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
  view.ForEachPresent(rows, [&](size_t, int64_t value) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  });
  return {least, greatest};
}

std::optional<IntegerSet> IntegerSet::Of(const Column& column) {
  // A few members may be far apart, while their bits fit a processor's cache. Many may take what a hash table would.
  constexpr uint64_t kBitsPerFewMembers = 8192;
  constexpr uint64_t kBitsInCache = 8 << 20;
  constexpr uint64_t kBitsPerMember = 256;
  if (column.type().physical() != Physical::kInt64) return std::nullopt;
  const IntegerRange range = IntegerRange::Of(column);
  if (range.width() >
      std::max(std::min(kBitsPerFewMembers * column.size(), kBitsInCache), kBitsPerMember * column.size()))
    return std::nullopt;
  IntegerSet set;
  set.least_ = range.least;
  set.end_ = range.width() + 1;
  set.words_.resize(set.end_ / 64 + 1, 0);
  column.view<int64_t>().ForEachPresent(column.size(), [&](size_t, int64_t value) {
    set.words_[set.OffsetOf(value) / 64] |= uint64_t{1} << (set.OffsetOf(value) % 64);
  });
  set.ranks_.resize(set.words_.size());
  for (size_t word = 0; word < set.words_.size(); ++word)
    set.ranks_[word] = std::exchange(set.size_, set.size_ + std::popcount(set.words_[word]));
  return set;
}

Selection IntegerSet::RowsIn(const Column& column) const {
  Selection rows(column.size());
  RowIndex* next = rows.data();
  column.view<int64_t>().ForEachPresent(column.size(), [&](size_t row, int64_t value) {
    *next = row;
    next += Contains(value) ? 1 : 0;
  });
  rows.resize(next - rows.data());
  return rows;
}

}  // namespace trawl
