#pragma once

#include <functional>

#include "be/storage/rowset.h"
#include "be/storage/segment_writer.h"
#include "core/exec/query_state.h"

namespace trawl::be {

// In memory. An index is sorted there, one rowset at a time.
inline constexpr size_t kMaxRowsetBytes = size_t{512} << 20;

using BatchConsumer = std::function<void(const Batch&)>;

// Makes rowsets, and the segments in them, under one schema. What it is given outlives it.
class RowsetMaker {
 public:
  // Rows, in the shape's order, on their way into one new segment.
  class Output {
   public:
    Output(const RowsetMaker& maker, const olap::Shape& shape);

    SegmentWriter& rows() { return writer_; }

    // Null if there was no row.
    SegmentPtr Finish();

   private:
    BlobStore::Writer blob_;
    SegmentWriter writer_;
  };

  // The work stops if `job` is aborted.
  RowsetMaker(const olap::Schema& schema, BlobStore& blobs, ColumnCache& cache, const QueryState& job)
      : schema_(schema), blobs_(blobs), cache_(cache), job_(job) {}

  const olap::Schema& schema() const { return schema_; }
  ColumnCache& cache() const { return cache_; }

  // The live rows of some rowsets, in the shape's order. It holds a page of each.
  void ReadMerged(const Rowsets& rowsets, const olap::Shape& shape, const BatchConsumer& consume) const;

  // The same as one rowset, which has no index.
  RowsetPtr Merge(const Rowsets& rowsets, const olap::Shape& shape) const;

  static RowsetPtr Bare(const SegmentPtr& segment);

  // With the schema's indexes, and no others. A rowset of one page needs none.
  RowsetPtr Indexed(const RowsetPtr& rowset) const;
  bool IsIndexed(const Rowset& rowset) const;

  // Null if no row is left.
  RowsetPtr WithDeleted(const RowsetPtr& rowset, std::span<const RowIndex> rows) const;

 private:
  SegmentPtr WriteIndex(const Segment& rows, const olap::IndexDef& index) const;

  const olap::Schema& schema_;
  BlobStore& blobs_;
  ColumnCache& cache_;
  const QueryState& job_;
};

}  // namespace trawl::be
