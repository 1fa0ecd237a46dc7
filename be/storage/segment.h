#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "be/cache/column_cache.h"
#include "be/storage/blob.h"
#include "core/column/batch.h"
#include "core/expr/value_ranges.h"
#include "core/olap/shape.h"

namespace trawl::be {

// Every page of a segment but the last has this many rows.
inline constexpr size_t kPageRows = 4096;

struct SegmentTrailer {
  uint64_t footer_checksum = 0;
  uint32_t footer_bytes = 0;
  uint32_t format_version = 1;
  std::array<char, 8> magic = {'T', 'R', 'A', 'W', 'L', 'S', 'E', 'G'};
};

// Sorted, immutable rows, stored by column and page: docs/segment-format.md. Its footer is read when first needed.
// Whatever reads it fails if it is damaged. Thread-safe.
class Segment {
 public:
  explicit Segment(BlobPtr blob) : blob_(std::move(blob)) {}

  const BlobPtr& blob() const { return blob_; }
  size_t rows() const { return footer().rows; }
  size_t plain_bytes() const { return footer().plain_bytes; }
  size_t pages() const { return (rows() + kPageRows - 1) / kPageRows; }
  size_t RowsOfPage(size_t page) const { return std::min(kPageRows, rows() - page * kPageRows); }

  // The sorted columns of each page's first row, and then of the very last row.
  const Batch& fences() const { return footer().fences; }

  // Those that may have a value in `wanted` of the column that it is sorted by, from the first up to just past the
  // last.
  std::pair<size_t, size_t> PagesWithin(const ValueRanges& wanted) const;

  // Drops the pages in which, by their zone maps, the field has no value in `wanted`.
  void PrunePages(const olap::Field& field, const ValueRanges& wanted, std::vector<RowIndex>& pages) const;

  // Reads every page, and fails if one is damaged.
  void Verify() const;

  // `cache` may be null.
  CompactColumn ReadCompact(const olap::Field& field, size_t page, ColumnCache* cache) const;
  Column Read(const olap::Field& field, size_t page, ColumnCache* cache) const;
  Batch Read(std::span<const olap::Field> fields, size_t page, ColumnCache* cache) const;

 private:
  struct Page {
    uint64_t offset;
    uint32_t size;
    uint64_t checksum;
    bool has_nulls;
    Value min;
    Value max;
  };

  struct Footer {
    size_t rows = 0;
    size_t plain_bytes = 0;
    std::map<olap::ColumnId, std::vector<Page>> columns;
    Batch fences;
  };

  const Footer& footer() const;
  Footer ReadFooter() const;
  std::string ReadPage(const Page& page) const;

  const BlobPtr blob_;
  const uint64_t cache_owner_ = ColumnCache::NewOwner();

  mutable std::mutex mutex_;
  mutable std::atomic<bool> has_footer_ = false;
  mutable Footer footer_;  // set once, under mutex_
};

using SegmentPtr = std::shared_ptr<const Segment>;

}  // namespace trawl::be
