#include "core/exec/driver.h"

#include <optional>
#include <utility>

namespace trawl {

using Clock = std::chrono::steady_clock;

Driver::Driver(std::shared_ptr<QueryState> query, Pipeline pipeline, std::unique_ptr<Sink> sink)
    : query_(std::move(query)),
      pipeline_(std::move(pipeline)),
      sink_(std::move(sink)),
      tallies_(pipeline_.stages.size() + 1),
      is_idle_(pipeline_.stages.size(), true) {}

Poll Driver::Run(const Waker& waker, std::chrono::microseconds time_slice) {
  const MemoryScope scope(query_->memory());
  const Clock::time_point deadline = Clock::now() + time_slice;
  try {
    while (!query_->is_aborted()) {
      const Poll poll = Step(waker);
      if (poll == Poll::kReady && Clock::now() < deadline) continue;
      if (poll != Poll::kDone) sink_->Pause();
      Report();
      return poll;
    }
  } catch (const std::exception& error) {
    query_->Abort(Error::From(error));
  }
  return Poll::kDone;
}

template <typename Work>
void Driver::Timed(size_t part, Work work) {
  const Clock::time_point start = Clock::now();
  work();
  tallies_[part].nanos += std::chrono::nanoseconds(Clock::now() - start).count();
}

void Driver::Report() {
  for (size_t part = 0; part < tallies_.size(); ++part) {
    const Tally tally = std::exchange(tallies_[part], {});
    const int node = part == 0 ? pipeline_.source_node : pipeline_.stages[part - 1].node;
    if (tally.nanos > 0) query_->profile().Add(node, kNanosCounter, tally.nanos);
    if (tally.rows > 0) query_->profile().Add(node, kRowsCounter, tally.rows);
  }
}

// Moves one batch one stage up, taking from the highest stage that has one, so that no stage holds more than it must.
Poll Driver::Step(const Waker& waker) {
  if (const Poll room = sink_->HasRoom(waker); room != Poll::kReady) return room;
  for (size_t index = pipeline_.stages.size(); index-- > 0;) {
    const Pipeline::Stage& stage = pipeline_.stages[index];
    if (stage.step->MustWait(waker)) return Poll::kBlocked;
    std::optional<Batch> output;
    if (!is_idle_[index]) Timed(index + 1, [&] { output = stage.step->Next(); });
    is_idle_[index] = !output;
    if (output) {
      tallies_[index + 1].rows += static_cast<int64_t>(output->rows);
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
  Timed(0, [&] { poll = pipeline_.source->Next(batch, waker); });
  if (poll == Poll::kBlocked) waiting_since_ = Clock::now();
  if (poll == Poll::kDone) return DeliverEnd(0);
  if (poll == Poll::kReady) {
    tallies_[0].rows += static_cast<int64_t>(batch.rows);
    Deliver(0, std::move(batch));
  }
  return poll;
}

void Driver::Deliver(size_t stage, Batch batch) {
  if (batch.rows == 0) return;
  if (stage == pipeline_.stages.size()) return sink_->Add(batch);
  is_idle_[stage] = false;
  Timed(stage + 1, [&] { pipeline_.stages[stage].step->Add(std::move(batch)); });
}

Poll Driver::DeliverEnd(size_t stage) {
  pipeline_.source.reset();
  if (stage == pipeline_.stages.size()) {
    Report();  // before its consumer can end the query
    sink_->Finish();
    return Poll::kDone;
  }
  finished_stages_ = stage + 1;
  is_idle_[stage] = false;
  Timed(stage + 1, [&] { pipeline_.stages[stage].step->Finish(); });
  return Poll::kReady;
}

}  // namespace trawl
