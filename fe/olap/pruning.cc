#include "fe/olap/pruning.h"

#include <algorithm>
#include <optional>

#include "core/column/hash.h"

namespace trawl::fe {
namespace {

constexpr size_t kMaxBucketKeys = 10'000;

// Of each combination of values that the bucket columns can have; nothing if those are not a short list.
std::optional<Buffer<uint64_t>> BucketHashes(const OlapTableDef& table, const olap::Scan& scan) {
  const std::vector<olap::ColumnId>& ids = table.distribution.bucket_columns;
  if (ids.empty()) return std::nullopt;
  std::vector<std::vector<Value>> choices;
  size_t combinations = 1;
  for (const olap::ColumnId id : ids) {
    std::optional<std::vector<Value>> points = RangesOf(scan, id).Points();
    if (!points || (combinations *= points->size()) > kMaxBucketKeys) return std::nullopt;
    choices.push_back(std::move(*points));
  }
  BatchBuilder keys(table.schema->TypesOf(ids));
  for (size_t combination = 0; combination < combinations; ++combination, keys.EndRow()) {
    for (size_t i = 0, rest = combination; i < choices.size(); rest /= choices[i++].size())
      keys.column(i).AppendValue(choices[i][rest % choices[i].size()]);
  }
  return HashRows(keys.Finish(), ids.size());
}

}  // namespace

ValueRanges RangesOf(const olap::Scan& scan, olap::ColumnId id) {
  return ValueRanges::Of(scan.conjuncts, std::ranges::find(scan.fields, id, &olap::Field::id) - scan.fields.begin());
}

PrunedTablets PruneTablets(const OlapTableDef& table, const olap::Scan& scan) {
  if (std::ranges::any_of(scan.conjuncts, &Expr::is_literal)) return {};
  const std::vector<olap::ColumnId>& columns = table.distribution.partition_columns;
  const std::optional<ValueRanges> wanted = columns.empty() ? std::nullopt : std::optional(RangesOf(scan, columns[0]));
  const std::optional<Buffer<uint64_t>> hashes = BucketHashes(table, scan);
  PrunedTablets pruned;
  for (const PartitionPtr& partition : table.partitions) {
    const olap::KeyRange& range = partition->range;
    if (wanted &&
        !wanted->Overlaps(range.lower[0], range.upper.empty() ? nullptr : range.upper.data(), columns.size() > 1))
      continue;
    ++pruned.partitions;
    std::vector<bool> is_read(partition->tablets.size(), !hashes);
    for (size_t i = 0; hashes && i < hashes->size(); ++i) is_read[ShareOf((*hashes)[i], is_read.size())] = true;
    for (size_t bucket = 0; bucket < is_read.size(); ++bucket) {
      if (is_read[bucket]) pruned.tablets.push_back(&partition->tablets[bucket]);
    }
  }
  return pruned;
}

}  // namespace trawl::fe
