#pragma once

#include "be/storage/rowset.h"

namespace trawl::be {

struct FoundRows {
  Selection keys;  // which of the keys
  Selection rows;  // and the number of each one's row; both ascend
};

// The live rows that have one of `keys`, which ascend. `fields` are the columns that the rowset is sorted by, and
// the first ones of `keys`.
FoundRows FindKeys(const Rowset& rowset, std::span<const olap::Field> fields, const Batch& keys, ColumnCache* cache);

// Calls `visit` with each page that has one of `rows`, which ascend, and with their places in that page.
template <typename Visit>
void ForEachPageOf(std::span<const RowIndex> rows, Visit visit) {
  for (size_t at = 0; at < rows.size();) {
    const size_t page = rows[at] / kPageRows;
    Selection places;
    for (; at < rows.size() && rows[at] / kPageRows == page; ++at) places.push_back(rows[at] % kPageRows);
    visit(page, std::move(places));
  }
}

}  // namespace trawl::be
