#include "core/exec/pipeline_source.h"

#include <utility>

namespace trawl {
namespace {

class OneBatch final : public Sink {
 public:
  explicit OneBatch(Batch& held) : held_(held) {}

  Poll HasRoom(const Waker&) override { return held_.rows == 0 ? Poll::kReady : Poll::kBlocked; }
  void Add(const Batch& batch) override { held_ = batch; }
  void Finish() override {}

 private:
  Batch& held_;
};

class PipelineSource final : public Source {
 public:
  PipelineSource(std::shared_ptr<QueryState> query, Pipeline pipeline)
      : driver_(std::move(query), std::move(pipeline), std::make_unique<OneBatch>(held_)) {}

  Poll Next(Batch& batch, const Waker& waker) override {
    const Poll poll = driver_.Run(waker, std::chrono::milliseconds(1));
    driver_.query().ThrowIfAborted();
    batch = std::exchange(held_, {});
    return batch.rows > 0 ? Poll::kReady : poll;
  }

 private:
  Batch held_;
  Driver driver_;
};

}  // namespace

std::unique_ptr<Source> MakePipelineSource(std::shared_ptr<QueryState> query, Pipeline pipeline) {
  return std::make_unique<PipelineSource>(std::move(query), std::move(pipeline));
}

}  // namespace trawl
