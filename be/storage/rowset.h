#pragma once

#include <map>
#include <vector>

#include "be/storage/deletions.h"
#include "be/storage/segment.h"

namespace trawl::be {

// A segment of a tablet's rows, and what goes with it.
struct Rowset {
  SegmentPtr segment;
  size_t rows = 0;  // these two are the segment's, and spare a read of its footer
  size_t plain_bytes = 0;
  Deletions deleted;
  // By index id: a segment sorted by that index. Where there is none, a lookup scans the rows themselves.
  std::map<int64_t, SegmentPtr> indexes;

  size_t live_rows() const { return rows - deleted.size(); }

  Selection LivePlaces(size_t page) const {
    Selection places = AllRows(segment->RowsOfPage(page));
    deleted.DropFrom(places, page * kPageRows);
    return places;
  }
};

using RowsetPtr = std::shared_ptr<const Rowset>;
using Rowsets = std::vector<RowsetPtr>;

// All the rows of a tablet at one moment. In a table with a unique key, no two live rows have the same.
struct Version {
  int64_t number = 0;
  Rowsets rowsets;
};

using VersionPtr = std::shared_ptr<const Version>;

}  // namespace trawl::be
