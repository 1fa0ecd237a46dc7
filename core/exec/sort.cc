#include "core/exec/sort.h"

#include <algorithm>
#include <optional>

namespace trawl {
namespace {

class Sort final : public Operator {
 public:
  Sort(std::span<const Type> types, std::vector<SortKey> keys, uint64_t limit, const QueryState& query)
      : order_(std::move(keys)), limit_(limit), query_(query), held_(types) {}

  void Add(Batch batch) override {
    const Buffer<uint64_t> prefixes = order_.Prefixes(batch);
    Selection contenders;
    for (RowIndex row = 0; row < batch.rows; ++row) {
      if (prefixes[row] <= worst_prefix_) contenders.push_back(row);
    }
    held_.AppendRows(batch, contenders);
    if (held_.rows() >= kBatchRows && held_.rows() / 2 >= limit_ && limit_ > 0) {
      Finish();
      worst_prefix_ = entries_[limit_ - 1].prefix;
      while (const std::optional<Batch> best = Next()) held_.Append(*best);
    }
  }

  void Finish() override {
    rows_ = held_.Finish();
    const Buffer<uint64_t> prefixes = order_.Prefixes(rows_);
    entries_.resize(rows_.rows);
    for (RowIndex row = 0; row < rows_.rows; ++row) entries_[row] = {prefixes[row], row};
    const auto precedes = [&](const Entry& a, const Entry& b) {
      query_.ThrowIfAborted();
      return a.prefix != b.prefix ? a.prefix < b.prefix : order_.Precedes(rows_, a.row, rows_, b.row);
    };
    if (limit_ < entries_.size()) {
      std::nth_element(entries_.begin(), entries_.begin() + limit_, entries_.end(), precedes);
      entries_.resize(limit_);
    }
    if (!std::ranges::is_sorted(entries_, precedes)) std::ranges::sort(entries_, precedes);
    emitted_ = 0;
  }

  std::optional<Batch> Next() override {
    if (emitted_ == entries_.size()) return std::nullopt;
    Selection rows(std::min(kBatchRows, entries_.size() - emitted_));
    for (RowIndex& row : rows) row = entries_[emitted_++].row;
    return rows_.Take(Share(std::move(rows)));
  }

 private:
  struct Entry {
    uint64_t prefix;
    RowIndex row;
  };

  const RowOrder order_;
  const uint64_t limit_;
  const QueryState& query_;
  BatchBuilder held_;
  uint64_t worst_prefix_ = UINT64_MAX;  // a row past this cannot be among the first `limit_`
  Batch rows_;
  Buffer<Entry> entries_;  // of rows_, in order
  size_t emitted_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeSort(std::span<const Type> types, std::vector<SortKey> keys, uint64_t limit,
                                   const QueryState& query) {
  return std::make_unique<Sort>(types, std::move(keys), limit, query);
}

}  // namespace trawl
