#include "core/olap/distribution.h"

#include "core/base/search.h"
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

  Selection found(keys.rows);
  for (size_t row = 0; row < keys.rows; ++row) {
    const size_t reached =
        Bisect(0, bounds_.rows, [&](size_t bound) { return !order.Precedes(keys, row, bounds_, bound); });
    found[row] = reached % 2 == 1 ? reached / 2 : kNoPartition;
  }
  return found;
}

}  // namespace trawl::olap
