#include "core/exec/streaming_operators.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/expr/evaluate.h"

namespace trawl {
namespace {

class Filter final : public Operator {
 public:
  explicit Filter(ExprPtr predicate) : predicate_(std::move(predicate)) {}

  void Add(Batch batch) override { output_ = FilterBatch(*predicate_, batch); }
  std::optional<Batch> Next() override { return std::exchange(output_, std::nullopt); }

 private:
  ExprPtr predicate_;
  std::optional<Batch> output_;
};

class Project final : public Operator {
 public:
  explicit Project(std::vector<ExprList> projections)
      : projections_(std::move(projections)), next_(projections_.size()) {}

  void Add(Batch batch) override {
    input_ = std::move(batch);
    next_ = 0;
  }

  std::optional<Batch> Next() override {
    if (next_ < projections_.size()) return EvaluateAll(projections_[next_++], input_);
    input_ = {};
    return std::nullopt;
  }

 private:
  std::vector<ExprList> projections_;
  size_t next_;
  Batch input_;
};

class Limit final : public Operator {
 public:
  Limit(uint64_t offset, uint64_t count) : to_skip_(offset), to_emit_(count) {}

  void Add(Batch batch) override {
    const size_t skipped = std::min(to_skip_, batch.rows);
    const size_t emitted = std::min(to_emit_, batch.rows - skipped);
    to_skip_ -= skipped;
    to_emit_ -= emitted;
    output_ = batch.Slice(skipped, skipped + emitted);
  }

  std::optional<Batch> Next() override { return std::exchange(output_, std::nullopt); }
  bool WantsInput() const override { return to_emit_ > 0; }

 private:
  uint64_t to_skip_;
  uint64_t to_emit_;
  std::optional<Batch> output_;
};

class ValuesSource final : public Source {
 public:
  explicit ValuesSource(std::vector<Batch> batches) : batches_(std::move(batches)) {}

  Poll Next(Batch& batch, const Waker&) override {
    if (next_ == batches_.size()) return Poll::kDone;
    batch = std::move(batches_[next_++]);
    return Poll::kReady;
  }

 private:
  std::vector<Batch> batches_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeFilter(ExprPtr predicate) { return std::make_unique<Filter>(std::move(predicate)); }

std::unique_ptr<Operator> MakeProject(std::vector<ExprList> projections) {
  return std::make_unique<Project>(std::move(projections));
}

std::unique_ptr<Operator> MakeLimit(uint64_t offset, uint64_t count) { return std::make_unique<Limit>(offset, count); }

std::unique_ptr<Source> MakeValuesSource(std::vector<Batch> batches) {
  return std::make_unique<ValuesSource>(std::move(batches));
}

}  // namespace trawl
