#pragma once

#include <optional>
#include <vector>

#include "core/expr/expr.h"

namespace trawl {

// A set of values of one column, in which NULL is the least. Partitions, buckets, pages and indexes are all chosen by
// it.
class ValueRanges {
 public:
  // At least the values of `column` in the rows for which every conjunct is true. It has no others if they only
  // compare the bare column with literals that are not NULL.
  static ValueRanges Of(const ExprList& conjuncts, size_t column);

  // Whether it leaves out some value besides NULL.
  bool is_narrow() const;

  // Whether it has a value from `low` to `high`. A null `high` is no limit.
  bool Overlaps(const Value& low, const Value* high, bool includes_high = true) const;
  bool has_null() const { return !ranges_.empty() && ranges_[0].begin == Cut(); }

  // The rows of an ascending column from the first up to just past the last that it may have.
  std::pair<size_t, size_t> RowsWithin(const Column& sorted) const;

  // Its values, if it is a list of them.
  std::optional<std::vector<Value>> Points() const;

  // Whether it has each value of a column of that type, and NULL for NULL.
  Kernel MembershipKernel(Type type) const;

 private:
  class Translator;

  // A place between two values.
  struct Cut {
    bool is_past_all = false;
    Value value;
    bool is_after_value = false;

    auto operator<=>(const Cut&) const = default;
  };

  struct Range {
    Cut begin;
    Cut end;
  };

  explicit ValueRanges(std::vector<Range> ranges) : ranges_(std::move(ranges)) {}

  std::vector<Range> ranges_;  // ascending, apart, and none empty
};

}  // namespace trawl
