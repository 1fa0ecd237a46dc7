#include "be/storage/rowset_maker.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "core/exec/merge.h"
#include "core/exec/sort.h"

namespace trawl::be {
namespace {

// It bypasses the cache, as each page is read once.
class LiveRows final : public Source {
 public:
  LiveRows(const Rowset& rowset, const olap::Shape& shape) : rowset_(rowset), shape_(shape) {}

  Poll Next(Batch& batch, const Waker&) override {
    if (page_ == rowset_.segment->pages()) return Poll::kDone;
    batch = rowset_.segment->Read(shape_.fields, page_, nullptr);
    Selection live = rowset_.LivePlaces(page_++);
    if (live.size() < batch.rows) batch = batch.Take(Share(std::move(live)));
    return Poll::kReady;
  }

 private:
  const Rowset& rowset_;
  const olap::Shape& shape_;
  size_t page_ = 0;
};

}  // namespace

void RowsetMaker::ReadMerged(const Rowsets& rowsets, const olap::Shape& shape, const BatchConsumer& consume) const {
  Sources inputs;
  for (const RowsetPtr& rowset : rowsets) inputs.push_back(std::make_unique<LiveRows>(*rowset, shape));
  const std::unique_ptr<Source> merged =
      inputs.size() == 1 ? std::move(inputs[0]) : MakeSortedMerge(std::move(inputs), shape.types(), shape.order());
  for (Batch batch; merged->Next(batch, nullptr) == Poll::kReady;) {
    job_.ThrowIfAborted();
    if (batch.rows > 0) consume(batch);
  }
}

RowsetMaker::Output::Output(const RowsetMaker& maker, const olap::Shape& shape)
    : blob_(maker.blobs_, BlobStore::NewId()),
      writer_(shape, maker.schema_.compression, [this](std::string_view bytes) { blob_.Append(bytes); }) {}

SegmentPtr RowsetMaker::Output::Finish() {
  return writer_.Finish() ? std::make_shared<const Segment>(blob_.Finish()) : nullptr;
}

RowsetPtr RowsetMaker::Merge(const Rowsets& rowsets, const olap::Shape& shape) const {
  Output output(*this, shape);
  ReadMerged(rowsets, shape, [&](const Batch& batch) { output.rows().Add(batch); });
  return Bare(output.Finish());
}

RowsetPtr RowsetMaker::Bare(const SegmentPtr& segment) {
  return std::make_shared<const Rowset>(Rowset{segment, segment->rows(), segment->plain_bytes()});
}

bool RowsetMaker::IsIndexed(const Rowset& rowset) const {
  const auto is_there = [&](const olap::IndexDef& index) { return rowset.indexes.contains(index.id); };
  return rowset.rows <= kPageRows ||
         (rowset.indexes.size() == schema_.indexes.size() && std::ranges::all_of(schema_.indexes, is_there));
}

RowsetPtr RowsetMaker::Indexed(const RowsetPtr& rowset) const {
  if (IsIndexed(*rowset)) return rowset;
  Rowset indexed = *rowset;
  const std::map<int64_t, SegmentPtr> old = std::exchange(indexed.indexes, {});
  for (const olap::IndexDef& index : schema_.indexes)
    indexed.indexes[index.id] = old.contains(index.id) ? old.at(index.id) : WriteIndex(*rowset->segment, index);
  return std::make_shared<const Rowset>(std::move(indexed));
}

SegmentPtr RowsetMaker::WriteIndex(const Segment& rows, const olap::IndexDef& index) const {
  const olap::Shape shape = olap::IndexShape(schema_, index);
  const std::unique_ptr<Operator> sort = MakeSort(shape.types(), shape.order(), kNoLimit, {job_});
  for (size_t page = 0; page < rows.pages(); ++page) {
    Batch batch = rows.Read(shape.fields, page, nullptr);
    ColumnBuilder numbers(kBigInt);
    auto* first = numbers.Resize<int64_t>(batch.rows);
    std::iota(first, first + batch.rows, static_cast<int64_t>(page * kPageRows));
    batch.columns[index.columns.size()] = numbers.Finish();
    sort->Add(std::move(batch));
  }
  sort->Finish();
  Output output(*this, shape);
  while (const std::optional<Batch> batch = sort->Next()) output.rows().Add(*batch);
  return output.Finish();
}

RowsetPtr RowsetMaker::WithDeleted(const RowsetPtr& rowset, std::span<const RowIndex> rows) const {
  if (rows.empty()) return rowset;
  Rowset changed = *rowset;
  changed.deleted = changed.deleted.With(rows, blobs_);
  return changed.live_rows() > 0 ? std::make_shared<const Rowset>(std::move(changed)) : nullptr;
}

}  // namespace trawl::be
