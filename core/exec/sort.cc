#include "core/exec/sort.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/exec/sorted_runs.h"

namespace trawl {
namespace {

class Sort final : public Operator {
 public:
  Sort(std::span<const Type> types, const std::vector<SortKey>& keys, uint64_t limit, const Spiller& spiller)
      : order_(keys),
        limit_(limit),
        spiller_(spiller),
        held_(types),
        for_sorting_(spiller.query.memory()),
        runs_(spiller, {types.begin(), types.end()}, keys) {}

  void Add(Batch batch) override {
    limit_ == kNoLimit ? held_.Append(batch) : held_.AppendRows(batch, RowsUpTo(order_.Prefixes(batch), worst_prefix_));
    if (held_.rows() >= kBatchRows && held_.rows() / 2 >= limit_ && limit_ > 0) {
      SortHeld();
      worst_prefix_ = order_.Prefixes(rows_.Take(Share(Selection(1, sorted_[limit_ - 1]))))[0];
      while (const std::optional<Batch> best = NextSorted()) held_.Append(*best);
    }
    for_sorting_.Resize(held_.rows() * kSortingBytesPerRow);
    if (spiller_.ShouldSpill(held_.bytes() + for_sorting_.bytes())) Spill();
  }

  void Finish() override {
    if (runs_.empty()) return SortHeld();
    Spill();
    merged_ = runs_.Merge();
  }

  std::optional<Batch> Next() override {
    if (!merged_) return NextSorted();
    Batch batch;
    if (merged_rows_ >= limit_ || merged_->Next(batch, nullptr) == Poll::kDone) return std::nullopt;
    return batch.Slice(0, std::min(batch.rows, limit_ - std::exchange(merged_rows_, merged_rows_ + batch.rows)));
  }

 private:
  static constexpr size_t kSortingBytesPerRow = 32;

  void SortHeld() {
    for_sorting_.Resize(0);
    rows_ = held_.Finish();
    sorted_ = limit_ < rows_.rows ? Contenders() : AllRows(rows_.rows);
    order_.Sort(rows_, sorted_, [&] { spiller_.query.ThrowIfAborted(); });
    sorted_.resize(std::min(sorted_.size(), limit_));
  }

  std::optional<Batch> NextSorted() {
    if (emitted_ == sorted_.size()) {
      rows_ = {};
      sorted_ = {};
      emitted_ = 0;
      return std::nullopt;
    }
    Selection rows(std::min(kBatchRows, sorted_.size() - emitted_));
    for (RowIndex& row : rows) row = sorted_[emitted_++];
    return rows_.Take(Share(std::move(rows)));
  }

  void Spill() {
    SortHeld();
    runs_.Add([this] { return NextSorted(); });
  }

  // The rows that may be among the first `limit_`, by their prefixes alone.
  Selection Contenders() const {
    const Buffer<uint64_t> prefixes = order_.Prefixes(rows_);
    Buffer<uint64_t> ranked;
    ranked.append(prefixes);
    std::nth_element(ranked.begin(), ranked.begin() + limit_, ranked.end());
    return RowsUpTo(prefixes, ranked[limit_]);
  }

  static Selection RowsUpTo(const Buffer<uint64_t>& prefixes, uint64_t worst) {
    Buffer<uint8_t> flags(prefixes.size());
    std::ranges::transform(prefixes, flags.begin(), [worst](uint64_t prefix) { return prefix <= worst; });
    return RowsWhereSet(flags);
  }

  const RowOrder order_;
  const uint64_t limit_;
  const Spiller spiller_;
  BatchBuilder held_;
  Reservation for_sorting_;
  uint64_t worst_prefix_ = UINT64_MAX;  // a row past this cannot be among the first `limit_`
  Batch rows_;
  Selection sorted_;  // of rows_, in order
  size_t emitted_ = 0;
  SortedRuns runs_;
  std::unique_ptr<Source> merged_;
  uint64_t merged_rows_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeSort(std::span<const Type> types, const std::vector<SortKey>& keys, uint64_t limit,
                                   const Spiller& spiller) {
  return std::make_unique<Sort>(types, keys, limit, spiller);
}

}  // namespace trawl
