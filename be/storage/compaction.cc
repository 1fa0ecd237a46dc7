#include "be/storage/compaction.h"

#include <algorithm>

#include "be/storage/key_finder.h"
#include "core/base/fault_point.h"

namespace trawl::be {
namespace {

constexpr size_t kMaxInputs = 64;
constexpr size_t kMinInputs = 8;
// Below this many rows a merge costs next to nothing, so sizes need not be alike.
constexpr size_t kSmallRows = kPageRows;
// Above this many, a quiet tablet's scans would gain nothing.
constexpr size_t kLargeRows = 16 * kPageRows;

Rowsets::iterator FindSegment(Rowsets& rowsets, const Rowset& wanted) {
  return std::ranges::find_if(rowsets, [&](const RowsetPtr& rowset) { return rowset->segment == wanted.segment; });
}

}  // namespace

Rowsets ChooseToMerge(Rowsets rowsets, bool is_quiet) {
  std::ranges::sort(rowsets, {}, &Rowset::live_rows);
  // No input may outweigh the others together, so a row's rowset at least doubles each time that it is rewritten.
  size_t chosen = 0;
  size_t rows = 0;
  size_t bytes = 0;
  for (size_t i = 0; i < std::min(rowsets.size(), kMaxInputs); ++i) {
    const Rowset& rowset = *rowsets[i];
    if ((bytes += rowset.plain_bytes) > kMaxRowsetBytes) break;
    const size_t size = rowset.live_rows();
    const bool is_worth_it = i + 1 >= kMinInputs
                                 ? 2 * size <= std::max(rows, kSmallRows)
                                 : is_quiet && i > 0 && size <= std::clamp(rows, kSmallRows, kLargeRows);
    if (is_worth_it) chosen = i + 1;
    rows += size;
  }
  if (chosen > 0) return {rowsets.begin(), rowsets.begin() + static_cast<ptrdiff_t>(chosen)};
  const auto is_hollow = [&](const RowsetPtr& rowset) {
    return rowset->deleted.size() * (is_quiet ? 5 : 2) > rowset->rows;
  };
  const auto hollow = std::ranges::find_if(rowsets, is_hollow);
  return hollow != rowsets.end() ? Rowsets{*hollow} : Rowsets();
}

void MergeRowsets(Tablet& tablet, const Rowsets& inputs, const RowsetMaker& maker) {
  const olap::Shape shape = olap::RowShape(maker.schema());
  const std::span identity = std::span(shape.fields).first(shape.sorted);
  const RowsetPtr merged = maker.Indexed(maker.Merge(inputs, shape));
  FaultPoint("compaction.written");

  tablet.Rewrite([&](Rowsets& rowsets) {
    Selection deleted_meanwhile;
    for (const RowsetPtr& input : inputs) {
      const auto now = FindSegment(rowsets, *input);
      // The input has been overwritten, or a version that deleted from it was never logged.
      if (now == rowsets.end() || !(*now)->deleted.Includes(input->deleted)) return false;
      ForEachPageOf((*now)->deleted.Without(input->deleted), [&](size_t page, Selection places) {
        const Batch keys = input->segment->Read(identity, page, &maker.cache()).Take(Share(std::move(places)));
        deleted_meanwhile.append(FindKeys(*merged, identity, keys, &maker.cache()).rows);
      });
      rowsets.erase(now);
    }
    if (RowsetPtr rest = maker.WithDeleted(merged, deleted_meanwhile)) rowsets.push_back(std::move(rest));
    return true;
  });
}

void BuildIndexes(Tablet& tablet, const RowsetMaker& maker) {
  const VersionPtr version = tablet.manifest().newest;
  for (const RowsetPtr& rowset : version->rowsets) {
    if (maker.IsIndexed(*rowset)) continue;
    Rowset indexed = *maker.Indexed(rowset);
    tablet.Rewrite([&](Rowsets& rowsets) {
      const auto now = FindSegment(rowsets, indexed);
      if (now == rowsets.end()) return false;
      indexed.deleted = (*now)->deleted;
      *now = std::make_shared<const Rowset>(std::move(indexed));
      return true;
    });
  }
}

}  // namespace trawl::be
