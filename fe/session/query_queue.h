#pragma once

#include <condition_variable>
#include <list>

#include "core/base/claim.h"
#include "core/exec/query_state.h"

namespace trawl::fe {

// Lets so many queries run at once. The others wait, and go in the order in which they came. Thread-safe.
class QueryQueue {
 public:
  explicit QueryQueue(int most_running) : free_places_(most_running) {}

  // The query has a place until the result is destroyed, or the query is aborted: its thread may then still be stuck on
  // its client. `on_wait` is told when a wait begins and ends. Fails if the query is aborted while it waits.
  Claim Admit(QueryState& query, const std::function<void(bool is_waiting)>& on_wait);

 private:
  class Place;

  std::mutex mutex_;
  std::condition_variable changed_;
  int free_places_;                       // guarded by mutex_
  std::list<const QueryState*> waiting_;  // guarded by mutex_
};

}  // namespace trawl::fe
