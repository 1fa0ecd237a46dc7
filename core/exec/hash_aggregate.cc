#include "core/exec/hash_aggregate.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "core/exec/group_table.h"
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
  explicit HashAggregate(const AggregateSpec& spec) : spec_(spec), inputs_(spec.keys), groups_(spec) {
    for (const AggregateCall& call : spec.calls) inputs_.push_back(call.argument);
  }

  void Add(Batch batch) override {
    groups_.Add(EvaluateAll(inputs_, batch));
    if (spec_.is_partial && groups_.bytes() > kMaxPartialBytes) Finish();
  }

  void Finish() override { output_ = std::exchange(groups_, Groups(spec_)).Drain(); }

  std::optional<Batch> Next() override {
    if (emitted_ == output_.rows) {
      output_ = {};
      emitted_ = 0;
      return std::nullopt;
    }
    const size_t begin = std::exchange(emitted_, std::min(emitted_ + kBatchRows, output_.rows));
    return output_.Slice(begin, emitted_);
  }

 private:
  const AggregateSpec spec_;
  ExprList inputs_;
  Groups groups_;
  Batch output_;
  size_t emitted_ = 0;  // rows of output_
};

}  // namespace

std::unique_ptr<Operator> MakeHashAggregate(const AggregateSpec& spec) { return std::make_unique<HashAggregate>(spec); }

}  // namespace trawl
