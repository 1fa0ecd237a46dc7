#include "core/exec/hash_aggregate.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "core/exec/group_table.h"
#include "core/expr/build.h"
#include "core/expr/evaluate.h"

namespace trawl {
namespace {

constexpr size_t kMaxPartialBytes = size_t{16} << 20;

// Groups with their states. What `Drain` gives can be aggregated again, and shared out by its hash, so it is also the
// form in which groups leave memory.
class Groups {
 public:
  explicit Groups(const AggregateSpec& spec) : key_count_(spec.keys.size()), table_(TypesOf(spec.keys)) {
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

  // What the states take that have a fixed size, at most, and so what their results will.
  size_t result_bytes() const { return group_count() * accumulators_.size() * sizeof(Int128); }

  // `batch` has the keys and then the arguments.
  void Add(const Batch& batch) {
    Selection groups = key_count_ > 0 ? table_.FindOrAdd(batch) : Selection();
    // Rows in the order of time, grouped by a span of it, are mostly of one group.
    if (!groups.empty() && std::memcmp(groups.data(), groups.data() + 1, (groups.size() - 1) * sizeof(RowIndex)) == 0)
      groups.resize(1);
    for (size_t i = 0; i < accumulators_.size(); ++i) {
      accumulators_[i]->GrowTo(group_count());
      accumulators_[i]->Update(batch.columns[key_count_ + i], groups);
    }
  }

  Batch Drain() && {
    const size_t rows = group_count();
    Batch result{table_.TakeKeys().columns, rows};
    for (const auto& accumulator : accumulators_) result.columns.push_back(accumulator->Finish());
    return result;
  }

 private:
  size_t group_count() const { return key_count_ > 0 ? table_.size() : 1; }

  size_t key_count_;
  GroupTable table_;
  std::vector<std::unique_ptr<Accumulator>> accumulators_;
};

class HashAggregate final : public Operator {
 public:
  HashAggregate(const AggregateSpec& spec, const Spiller& spiller)
      : spec_(spec), spiller_(spiller), inputs_(spec.keys), groups_(spec), for_results_(spiller.query.memory()) {
    for (const AggregateCall& call : spec.calls) inputs_.push_back(call.argument);
  }

  void Add(Batch batch) override {
    groups_.Add(EvaluateAll(inputs_, batch));
    if (spec_.keys.empty() && !spec_.is_partial) return;
    for_results_.Resize(groups_.result_bytes());
    const size_t held = groups_.bytes() + 2 * for_results_.bytes();
    if (spec_.is_partial) {
      if (groups_.bytes() > kMaxPartialBytes || spiller_.query.memory()->ShouldShed(held)) output_ = TakeGroups();
    } else if (spiller_.ShouldPartition(held)) {
      if (!spilled_) spilled_ = std::make_shared<SpilledPartitions>(spiller_, spec_.keys.size());
      spilled_->Add(TakeGroups());
    }
  }

  void Finish() override {
    output_ = TakeGroups();
    if (!spilled_) return;
    spilled_->Add(std::exchange(output_, {}));
    replay_.emplace(spilled_, [this](size_t) { return MakeHashAggregate(spec_.Merging(), spiller_.Deeper()); });
  }

  std::optional<Batch> Next() override {
    if (replay_) return replay_->Next();
    if (emitted_ == output_.rows) {
      output_ = {};
      emitted_ = 0;
      return std::nullopt;
    }
    const size_t begin = std::exchange(emitted_, std::min(emitted_ + kBatchRows, output_.rows));
    return output_.Slice(begin, emitted_);
  }

 private:
  Batch TakeGroups() {
    for_results_.Resize(0);
    return std::exchange(groups_, Groups(spec_)).Drain();
  }

  const AggregateSpec spec_;
  const Spiller spiller_;
  ExprList inputs_;
  Groups groups_;
  Reservation for_results_;
  std::shared_ptr<SpilledPartitions> spilled_;
  std::optional<PartitionReplay> replay_;
  Batch output_;
  size_t emitted_ = 0;  // rows of output_
};

}  // namespace

AggregateSpec AggregateSpec::Merging() const {
  AggregateSpec merge;
  for (const ExprPtr& key : keys) merge.keys.push_back(MakeColumn(merge.keys.size(), key->type));
  for (const auto& [kind, argument] : calls) {
    merge.calls.push_back(
        {MergingAggregate(kind), MakeColumn(keys.size() + merge.calls.size(), AggregateType(kind, argument->type))});
  }
  return merge;
}

std::unique_ptr<Operator> MakeHashAggregate(const AggregateSpec& spec, const Spiller& spiller) {
  return std::make_unique<HashAggregate>(spec, spiller);
}

}  // namespace trawl
