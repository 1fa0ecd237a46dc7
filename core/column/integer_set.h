#pragma once

#include <bit>
#include <optional>

#include "core/column/column.h"

namespace trawl {

// The least and the greatest of some integers.
struct IntegerRange {
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;

  // Of those values of a column of 64-bit integers that are not NULL.
  static IntegerRange Of(const Column& column);

  bool empty() const { return least > greatest; }
  // One less than the numbers in it.
  uint64_t width() const { return empty() ? 0 : static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least); }
  IntegerRange With(const IntegerRange& other) const {
    return {std::min(least, other.least), std::max(greatest, other.greatest)};
  }
};

// Integers that lie near each other, as keys mostly do: a bit for each number of their range. A test is then one load,
// and neighbours share it. Immutable.
class IntegerSet {
 public:
  // Nothing unless the column's values are 64-bit integers, and near enough. NULL is no member.
  static std::optional<IntegerSet> Of(const Column& column);

  size_t size() const { return size_; }

  bool Contains(int64_t value) const {
    const uint64_t offset = std::min(OffsetOf(value), end_);
    return (words_[offset / 64] >> (offset % 64) & 1) != 0;
  }

  // How many members are less than this one.
  RowIndex RankOf(int64_t member) const {
    const uint64_t offset = OffsetOf(member);
    return ranks_[offset / 64] + std::popcount(words_[offset / 64] & ((uint64_t{1} << (offset % 64)) - 1));
  }

  // The rows whose values are members.
  Selection RowsIn(const Column& column) const;

 private:
  uint64_t OffsetOf(int64_t value) const { return static_cast<uint64_t>(value) - least_; }

  uint64_t least_ = 0;
  uint64_t end_ = 0;  // the offset of a bit that is not set
  size_t size_ = 0;
  Buffer<uint64_t> words_;
  Selection ranks_;  // of each word's first bit
};

}  // namespace trawl
