#include "core/exec/driver.h"

#include <optional>
#include <utility>

namespace trawl {

using Clock = std::chrono::steady_clock;

Driver::Driver(std::shared_ptr<QueryState> query, Pipeline pipeline, std::unique_ptr<Sink> sink)
    : query_(std::move(query)), pipeline_(std::move(pipeline)), sink_(std::move(sink)) {}

Poll Driver::Run(const Waker& waker, std::chrono::microseconds time_slice) {
  const MemoryScope scope(query_->memory());
  const Clock::time_point deadline = Clock::now() + time_slice;
  try {
    while (!query_->is_aborted()) {
      const Poll poll = Step(waker);
      if (poll != Poll::kReady || Clock::now() >= deadline) return poll;
    }
  } catch (const std::exception& error) {
    query_->Abort(Error::From(error));
  }
  return Poll::kDone;
}

template <typename Work>
void Driver::Timed(int node, Work work) {
  const Clock::time_point start = Clock::now();
  work();
  query_->profile().Add(node, kNanosCounter, std::chrono::nanoseconds(Clock::now() - start).count());
}

// Moves one batch one stage up, taking from the highest stage that has one, so that no stage holds more than it must.
Poll Driver::Step(const Waker& waker) {
  if (const Poll room = sink_->HasRoom(waker); room != Poll::kReady) return room;
  for (size_t index = pipeline_.stages.size(); index-- > 0;) {
    const Pipeline::Stage& stage = pipeline_.stages[index];
    if (stage.step->MustWait(waker)) return Poll::kBlocked;
    std::optional<Batch> output;
    Timed(stage.node, [&] { output = stage.step->Next(); });
    if (output) {
      query_->profile().Add(stage.node, kRowsCounter, static_cast<int64_t>(output->rows));
      Deliver(index + 1, std::move(*output));
      return Poll::kReady;
    }
    if (index < finished_stages_ || !stage.step->WantsInput()) return DeliverEnd(index + 1);
  }
  if (const auto since = std::exchange(waiting_since_, std::nullopt)) {
    query_->profile().Add(pipeline_.source_node, kWaitNanosCounter,
                          std::chrono::nanoseconds(Clock::now() - *since).count());
  }
  Batch batch;
  Poll poll = Poll::kDone;
  Timed(pipeline_.source_node, [&] { poll = pipeline_.source->Next(batch, waker); });
  if (poll == Poll::kBlocked) waiting_since_ = Clock::now();
  if (poll == Poll::kDone) return DeliverEnd(0);
  if (poll == Poll::kReady) {
    query_->profile().Add(pipeline_.source_node, kRowsCounter, static_cast<int64_t>(batch.rows));
    Deliver(0, std::move(batch));
  }
  return poll;
}

void Driver::Deliver(size_t stage, Batch batch) {
  if (batch.rows == 0) return;
  if (stage == pipeline_.stages.size()) return sink_->Add(batch);
  Timed(pipeline_.stages[stage].node, [&] { pipeline_.stages[stage].step->Add(std::move(batch)); });
}

Poll Driver::DeliverEnd(size_t stage) {
  pipeline_.source.reset();
  if (stage == pipeline_.stages.size()) {
    sink_->Finish();
    return Poll::kDone;
  }
  finished_stages_ = stage + 1;
  Timed(pipeline_.stages[stage].node, [&] { pipeline_.stages[stage].step->Finish(); });
  return Poll::kReady;
}

}  // namespace trawl
