#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace trawl::fe {

// What the choice of the cache remembers about one table's indices. None of it can make an answer wrong. Thread-safe.
class CacheHistory {
 public:
  struct IndexFacts {
    double documents = 0;
    double document_bytes = 0;
    bool allows_point_in_time = false;
  };

  // Calls `ask` if they have not been asked for lately.
  IndexFacts FactsOf(const std::string& index, const std::function<IndexFacts()>& ask);

  // Whether other queries have lately read all of these columns at length. Unless `query` is empty, it now has.
  bool NoteUse(const std::vector<std::string>& columns, const std::string& query);

 private:
  using Clock = std::chrono::steady_clock;
  struct Use {
    std::string first_query;
    Clock::time_point last_time;
  };

  std::mutex mutex_;
  std::map<std::string, std::pair<IndexFacts, Clock::time_point>> facts_;  // guarded by mutex_
  std::map<std::string, Use> uses_;                                        // likewise
  Clock::time_point last_sweep_;                                           // likewise
};

}  // namespace trawl::fe
