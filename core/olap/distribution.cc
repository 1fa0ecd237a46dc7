#include "core/olap/distribution.h"

#include <algorithm>
#include <ranges>

#include "core/exec/row_order.h"

namespace trawl::olap {

PartitionFinder::PartitionFinder(const std::vector<KeyRange>& ranges, std::span<const Type> types) {
  BatchBuilder bounds(types);
  for (const KeyRange& range : ranges) {
    bounds.AppendRow(range.lower);
    if (!range.upper.empty()) bounds.AppendRow(range.upper);
  }
  bounds_ = bounds.Finish();
}

Selection PartitionFinder::Find(const Batch& keys) const {
  if (keys.columns.empty()) return {keys.rows, 0};
  const RowOrder order = RowOrder::Ascending(keys.columns.size());
  const auto all = std::views::iota(RowIndex{0}, static_cast<RowIndex>(bounds_.rows));
  Selection found(keys.rows);
  for (size_t row = 0; row < keys.rows; ++row) {
    const auto is_reached = [&](RowIndex bound) { return !order.Precedes(keys, row, bounds_, bound); };
    const RowIndex reached = std::ranges::partition_point(all, is_reached) - all.begin();
    found[row] = reached % 2 == 1 ? reached / 2 : kNoPartition;
  }
  return found;
}

}  // namespace trawl::olap
