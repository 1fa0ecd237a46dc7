#include "core/exec/hash_aggregate.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/column/hash.h"
#include "core/exec/group_table.h"
#include "core/expr/evaluate.h"

namespace trawl {
namespace {

constexpr size_t kRadixPartitions = 16;
constexpr int kRadixShift = 28;
constexpr size_t kMaxPartialBytes = size_t{16} << 20;

// Some of the groups, with their states. What `Drain` gives can be aggregated again, so it is also the form in which
// a partition leaves memory.
class Partition {
 public:
  explicit Partition(const AggregateSpec& spec) : key_count_(spec.keys.size()), table_(TypesOf(spec.keys)) {
    for (const AggregateCall& call : spec.calls) {
      accumulators_.push_back(Accumulator::Make(call.kind, call.argument->type));
      accumulators_.back()->GrowTo(group_count());
    }
  }

  size_t bytes() const {
    size_t total = table_.bytes();
    for (const auto& accumulator : accumulators_) total += accumulator->bytes();
    return total;
  }

  // `batch` has the keys and then the arguments.
  void Add(const Batch& batch) { Accumulate(batch, key_count_ > 0 ? table_.FindOrAdd(batch) : Selection()); }
  void Add(const Batch& batch, std::span<const uint64_t> hashes) { Accumulate(batch, table_.FindOrAdd(batch, hashes)); }

  Batch Drain() && {
    const size_t rows = group_count();
    Batch result{table_.TakeKeys().columns, rows};
    for (const auto& accumulator : accumulators_) result.columns.push_back(accumulator->Finish());
    return result;
  }

 private:
  size_t group_count() const { return key_count_ > 0 ? table_.size() : 1; }

  void Accumulate(const Batch& batch, const Selection& groups) {
    for (size_t i = 0; i < accumulators_.size(); ++i) {
      accumulators_[i]->GrowTo(group_count());
      accumulators_[i]->Update(batch.columns[key_count_ + i], groups);
    }
  }

  size_t key_count_;
  GroupTable table_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
};

class HashAggregate final : public Operator {
 public:
  explicit HashAggregate(const AggregateSpec& spec) : spec_(spec), inputs_(spec.keys) {
    for (const AggregateCall& call : spec.calls) inputs_.push_back(call.argument);
    const size_t partitions = spec.is_partial || spec.keys.empty() ? 1 : kRadixPartitions;
    for (size_t i = 0; i < partitions; ++i) partitions_.emplace_back(spec_);
  }

  void Add(Batch batch) override {
    batch = EvaluateAll(inputs_, batch);
    if (partitions_.size() > 1) return AddByRadix(batch, HashRows(batch, spec_.keys.size()));
    partitions_[0].Add(batch);
    if (spec_.is_partial && partitions_[0].bytes() > kMaxPartialBytes) {
      Emit(std::exchange(partitions_[0], Partition(spec_)));
    }
  }

  void Finish() override { is_finished_ = true; }

  std::optional<Batch> Next() override {
    while (emitted_ == output_.rows) {
      output_ = {};
      emitted_ = 0;
      if (!is_finished_ || partitions_.empty()) return std::nullopt;
      Emit(std::move(partitions_.back()));
      partitions_.pop_back();
    }
    const size_t begin = std::exchange(emitted_, std::min(emitted_ + kBatchRows, output_.rows));
    return output_.Slice(begin, emitted_);
  }

 private:
  void AddByRadix(const Batch& batch, const Buffer<uint64_t>& hashes) {
    std::vector<Selection> rows(kRadixPartitions);
    std::vector<Buffer<uint64_t>> their_hashes(kRadixPartitions);
    for (RowIndex row = 0; row < batch.rows; ++row) {
      const size_t partition = (hashes[row] >> kRadixShift) % kRadixPartitions;
      rows[partition].push_back(row);
      their_hashes[partition].push_back(hashes[row]);
    }
    for (size_t i = 0; i < kRadixPartitions; ++i) {
      if (!rows[i].empty()) partitions_[i].Add(batch.Take(Share(std::move(rows[i]))), their_hashes[i]);
    }
  }

  void Emit(Partition partition) { output_ = std::move(partition).Drain(); }

  const AggregateSpec spec_;
  ExprList inputs_;
  std::vector<Partition> partitions_;
  bool is_finished_ = false;
  Batch output_;
  size_t emitted_ = 0;  // rows of output_
};

}  // namespace

std::unique_ptr<Operator> MakeHashAggregate(const AggregateSpec& spec) { return std::make_unique<HashAggregate>(spec); }

}  // namespace trawl
