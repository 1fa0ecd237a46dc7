#include "core/exec/spill.h"

#include <fcntl.h>

#include "core/column/hash.h"
#include "core/column/wire.h"

namespace trawl {
namespace {

constexpr size_t kSmallBatchBytes = size_t{32} << 10;

class RunSource final : public Source {
 public:
  RunSource(std::shared_ptr<const SpillFile> file, std::vector<SpillFile::Extent> extents)
      : file_(std::move(file)), extents_(std::move(extents)) {}

  // Partitioning leaves slivers, which are put together again.
  Poll Next(Batch& batch, const Waker&) override {
    if (next_ == extents_.size()) return Poll::kDone;
    batch = ReadNext();
    if (!HasRoomAfter(batch.rows, batch.PlainBytes())) return Poll::kReady;
    BatchBuilder rows(batch.types());
    rows.Append(batch);
    while (HasRoomAfter(rows.rows(), rows.bytes())) rows.Append(ReadNext());
    batch = rows.Finish();
    return Poll::kReady;
  }

 private:
  Batch ReadNext() { return DecodeBatch(file_->Read(extents_[next_++])); }
  bool HasRoomAfter(size_t rows, size_t bytes) const {
    return next_ < extents_.size() && rows < kBatchRows / 2 && bytes < kSmallBatchBytes / 2;
  }

  const std::shared_ptr<const SpillFile> file_;
  const std::vector<SpillFile::Extent> extents_;
  size_t next_ = 0;
};

}  // namespace

SpillFile::SpillFile(const Spiller& spiller)
    : spiller_(spiller), file_(spiller.query.spill_folder(), O_TMPFILE | O_RDWR) {}

SpillFile::Extent SpillFile::Write(std::string_view bytes) {
  spiller_.query.ThrowIfAborted();
  spiller_.query.profile().Add(spiller_.node, "spilled_bytes", std::ssize(bytes));
  const uint64_t checksum = HashBytes(bytes);
  const std::lock_guard lock(mutex_);
  file_.Write(bytes);
  return {std::exchange(size_, size_ + bytes.size()), bytes.size(), checksum};
}

std::string SpillFile::Read(const Extent& extent) const {
  std::string bytes = file_.Read(extent.offset, extent.size);
  if (HashBytes(bytes) != extent.checksum)
    Fail(ErrorCode::kOther, "Rows that were spilled to {} came back damaged", spiller_.query.spill_folder());
  return bytes;
}

void SpilledRun::Add(const Batch& batch) {
  const size_t step = std::max<size_t>(batch.rows / (batch.PlainBytes() / kSmallBatchBytes + 1), 1);
  for (size_t begin = 0; begin < batch.rows; begin += step)
    extents_.push_back(file_->Write(EncodeBatch(batch.Slice(begin, std::min(begin + step, batch.rows)))));
}

std::unique_ptr<Source> SpilledRun::Read() const { return std::make_unique<RunSource>(file_, extents_); }

SpilledPartitions::SpilledPartitions(const Spiller& spiller, size_t key_count)
    : spiller_(spiller), key_count_(key_count), runs_(kCount, SpilledRun(std::make_shared<SpillFile>(spiller))) {}

void SpilledPartitions::Add(const Batch& batch) {
  constexpr size_t kRowsAtOnce = 4 * kBatchRows;
  for (size_t begin = 0; begin < batch.rows; begin += kRowsAtOnce) {
    const Batch some = batch.Slice(begin, std::min(begin + kRowsAtOnce, batch.rows));
    const Buffer<uint64_t> hashes = HashRows(some, key_count_);
    std::array<Selection, kCount> rows;
    // Mixed anew, as the shuffle and earlier rounds have left these rows alike in the bits that they went by.
    for (RowIndex row = 0; row < some.rows; ++row) rows[MixBits(hashes[row] + spiller_.depth) % kCount].push_back(row);
    const std::lock_guard lock(mutex_);
    for (size_t i = 0; i < kCount; ++i) runs_[i].Add(some.Take(Share(std::move(rows[i]))));
  }
}

std::optional<Batch> PartitionReplay::Next() {
  const Waker never_needed = [] {};
  if (!step_) {
    if (next_partition_ == SpilledPartitions::kCount) return std::nullopt;
    rows_ = (*input_)[next_partition_].Read();
    step_ = make_operator_(next_partition_++);
    return Batch();
  }
  if (step_->MustWait(never_needed)) return Batch();
  if (std::optional<Batch> output = step_->Next()) return output;
  if (!rows_) {
    step_.reset();
  } else if (Batch batch; step_->WantsInput() && rows_->Next(batch, never_needed) == Poll::kReady) {
    step_->Add(std::move(batch));
  } else {
    rows_.reset();
    step_->Finish();
  }
  return Batch();
}

}  // namespace trawl
