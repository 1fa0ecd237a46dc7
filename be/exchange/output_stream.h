#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <variant>
#include <vector>

#include "core/exec/operator.h"
#include "core/exec/query_state.h"
#include "core/exec/spill.h"

namespace trawl::be {

// Encoded batches on their way from some drivers to one remote consumer. Thread-safe.
class OutputStream {
 public:
  // One that is not bounded never makes its producers wait, and is charged to the query instead, or goes to disk.
  OutputStream(std::shared_ptr<QueryState> query, int node, int producers, bool is_bounded)
      : query_(std::move(query)), spiller_{*query_, node}, is_bounded_(is_bounded), producers_(producers) {}

  const QueryState& query() const { return *query_; }

  // For producers. `waker` is called when there is room again, or when the consumer leaves.
  void AddProducerWaker(const Waker& waker);
  Poll HasRoom();
  void Push(std::string batch);
  void FinishProducer();

  // For the consumer. At kDone the stream is whole, unless the query has been aborted.
  Poll Pop(std::string& batch, const Waker& waker);
  void WakeConsumer();
  // Whether all producers have finished.
  bool IsWhole();
  // The consumer wants no more.
  void Close();

 private:
  static constexpr size_t kFullBytes = size_t{1} << 20;

  void WakeProducers(std::unique_lock<std::mutex>& lock);

  const std::shared_ptr<QueryState> query_;
  const Spiller spiller_;
  const bool is_bounded_;
  std::mutex mutex_;
  std::deque<std::variant<std::string, SpillFile::Extent>> batches_;  // guarded by mutex_
  size_t bytes_ = 0;                                                  // guarded by mutex_
  int producers_;                                                     // guarded by mutex_; those that have not finished
  bool is_closed_ = false;                                            // guarded by mutex_
  std::vector<Waker> producer_wakers_;                                // guarded by mutex_
  std::optional<SpillFile> spilled_;                                  // guarded by mutex_
  Waker consumer_waker_;                                              // guarded by mutex_
};

using OutputStreams = std::vector<std::shared_ptr<OutputStream>>;

}  // namespace trawl::be
