#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "core/column/column.h"

namespace trawl {

// Each has a result that can be aggregated again, so a partial state is an ordinary column. The binder writes other
// aggregates, such as avg, in terms of these.
enum class AggregateKind : uint8_t {
  kCount,      // of values that are not NULL; count(*) counts a constant
  kSumCounts,  // like kSum, but 0 for no rows
  kSum,
  kMin,
  kMax,
  // These give a state in bytes: see aggregates/states.h.
  kMoments,
  kSketch,
  kList,
};

std::string_view AggregateName(AggregateKind kind);
Type AggregateType(AggregateKind kind, Type argument);

// The aggregate that combines results of `kind` over parts of the input.
inline AggregateKind MergingAggregate(AggregateKind kind) {
  return kind == AggregateKind::kCount ? AggregateKind::kSumCounts : kind;
}

// The states of one aggregate, for groups numbered from 0. For one thread.
class Accumulator {
 public:
  static std::unique_ptr<Accumulator> Make(AggregateKind kind, Type argument);
  virtual ~Accumulator() = default;

  virtual void GrowTo(size_t groups) = 0;
  // Row i belongs to `groups[i]`, unless there are fewer of those: then all belong to the one that there is, or to 0.
  virtual void Update(const Column& values, std::span<const RowIndex> groups) = 0;
  virtual Column Finish() = 0;
  // What it holds beyond a fixed size for each group.
  virtual size_t bytes() const { return 0; }

 protected:
  template <typename T, typename Visit>
  static void ForEachValue(const Column& values, std::span<const RowIndex> groups, Visit visit) {
    const bool is_one_group = groups.size() < values.size();
    const RowIndex only = groups.empty() ? 0 : groups[0];
    values.view<T>().ForEachPresent(
        values.size(), [&](size_t row, const T& value) { visit(is_one_group ? only : groups[row], value); });
  }
};

}  // namespace trawl
