#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "core/exec/operator.h"
#include "core/exec/query_state.h"

namespace trawl {

// A source and the operators above it, each with the id of its plan node.
struct Pipeline {
  struct Stage {
    int node;
    std::unique_ptr<Operator> step;
  };
  int source_node = 0;
  std::unique_ptr<Source> source;
  std::vector<Stage> stages;
};

// Pushes batches through one pipeline into a sink. A fragment runs as several drivers side by side.
class Driver {
 public:
  Driver(std::shared_ptr<QueryState> query, Pipeline pipeline, std::unique_ptr<Sink> sink);

  // Works until it must wait (kBlocked), has used its time (kReady) or has ended (kDone). A failure aborts the query.
  Poll Run(const Waker& waker, std::chrono::microseconds time_slice);

  QueryState& query() const { return *query_; }

 private:
  Poll Step(const Waker& waker);
  // Hands a batch, or the end of input, to a stage or to the sink above the last.
  void Deliver(size_t stage, Batch batch);
  Poll DeliverEnd(size_t stage);
  // These count the source as 0, and the stages from 1.
  template <typename Work>
  void Timed(size_t part, Work work);
  void Report();

  struct Tally {
    int64_t rows = 0;
    int64_t nanos = 0;
  };

  std::shared_ptr<QueryState> query_;
  Pipeline pipeline_;
  std::unique_ptr<Sink> sink_;
  std::optional<std::chrono::steady_clock::time_point> waiting_since_;
  std::vector<Tally> tallies_;  // since the last report
  std::vector<bool> is_idle_;   // of each stage: it has given all that it has
  size_t finished_stages_ = 0;  // those below this one have been told that their input has ended
};

}  // namespace trawl
