#include "be/storage/key_finder.h"

#include "core/base/search.h"

namespace trawl::be {

FoundRows FindKeys(const Rowset& rowset, std::span<const olap::Field> fields, const Batch& keys, ColumnCache* cache) {
  const RowOrder order = RowOrder::Ascending(fields.size());
  const Segment& segment = *rowset.segment;
  const Batch& fences = segment.fences();
  const size_t pages = segment.pages();
  size_t key = Gallop(0, keys.rows, [&](size_t i) { return order.Precedes(keys, i, fences, 0); });
  const size_t end = Gallop(key, keys.rows, [&](size_t i) { return !order.Precedes(fences, pages, keys, i); });

  FoundRows found;
  for (size_t next_page = 0; key < end;) {
    next_page = Gallop(next_page, pages, [&](size_t i) { return !order.Precedes(keys, key, fences, i); });
    const size_t page = next_page - 1;
    const size_t end_of_page =
        next_page == pages ? end
                           : Gallop(key, end, [&](size_t i) { return order.Precedes(keys, i, fences, next_page); });
    const Batch stored = segment.Read(fields, page, cache);
    for (size_t place = 0; key < end_of_page; ++key) {
      place = Gallop(place, stored.rows, [&](size_t i) { return order.Precedes(stored, i, keys, key); });
      const auto row = static_cast<RowIndex>(page * kPageRows + place);
      if (place == stored.rows || order.Precedes(keys, key, stored, place) || rowset.deleted.Contains(row)) continue;
      found.keys.push_back(key);
      found.rows.push_back(row);
    }
  }
  return found;
}

}  // namespace trawl::be
