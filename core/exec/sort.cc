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
    if (limit_ == kNoLimit) return held_.Append(batch);
    held_.AppendRows(batch, RowsUpTo(order_.Prefixes(batch), worst_prefix_));
    if (held_.rows() >= kBatchRows && held_.rows() / 2 >= limit_ && limit_ > 0) {
      Finish();
      worst_prefix_ = order_.Prefixes(rows_.Take(Share(Selection(1, sorted_[limit_ - 1]))))[0];
      while (const std::optional<Batch> best = Next()) held_.Append(*best);
    }
  }

  void Finish() override {
    rows_ = held_.Finish();
    sorted_ = limit_ < rows_.rows ? Contenders() : AllRows(rows_.rows);
    order_.Sort(rows_, sorted_, [&] { query_.ThrowIfAborted(); });
    sorted_.resize(std::min(sorted_.size(), limit_));
    emitted_ = 0;
  }

  std::optional<Batch> Next() override {
    if (emitted_ == sorted_.size()) return std::nullopt;
    Selection rows(std::min(kBatchRows, sorted_.size() - emitted_));
    for (RowIndex& row : rows) row = sorted_[emitted_++];
    return rows_.Take(Share(std::move(rows)));
  }

 private:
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
  const QueryState& query_;
  BatchBuilder held_;
  uint64_t worst_prefix_ = UINT64_MAX;  // a row past this cannot be among the first `limit_`
  Batch rows_;
  Selection sorted_;  // of rows_, in order
  size_t emitted_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeSort(std::span<const Type> types, std::vector<SortKey> keys, uint64_t limit,
                                   const QueryState& query) {
  return std::make_unique<Sort>(types, std::move(keys), limit, query);
}

}  // namespace trawl
