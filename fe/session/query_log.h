#pragma once

#include <deque>

#include "fe/coordinator/profile_tree.h"
#include "fe/session/process_list.h"

namespace trawl::fe {

// A statement that runs, or has ended.
struct QueryRecord {
  static QueryRecord Of(uint64_t connection, const ProcessList::Process& process);

  std::string query_id;  // empty if it has made no attempt
  uint64_t connection;
  AccountKey account;
  std::string database;
  std::string statement;
  int64_t start;  // in microseconds since 1970
  double milliseconds;
  double planning_milliseconds;  // the first of those, which include any wait in the queue
  int64_t rows;
  std::string error;  // empty unless it has failed
  // A plan may be large, so it soon gives way to its steps. Both are null if it has run none.
  std::shared_ptr<const Execution> execution;
  std::shared_ptr<const std::vector<ProfileStep>> steps;
};

// What is kept of statements once they have ended: counts, the latest of them, and a line for each slow one.
// Thread-safe.
class QueryLog {
 public:
  struct Counts {
    uint64_t statements = 0;
    uint64_t failures = 0;
    double seconds = 0;
    std::map<double, uint64_t> by_seconds;  // how many took up to each bound, and more than the one before
  };

  // A `slow_ms` of 0 logs none.
  explicit QueryLog(int slow_ms);

  // One that has used no table, changed nothing and ended well and soon is only counted. `error` is null if it has not
  // failed.
  void Add(uint64_t connection, const ProcessList::Process& ended, bool is_change, const Error* error);
  void CountUnparsed();

  Counts counts() const;
  // The oldest first.
  std::vector<QueryRecord> Recent() const;

 private:
  void Count(double seconds, bool has_failed);
  void ShrinkPlans();

  const int slow_ms_;
  mutable std::mutex mutex_;
  Counts counts_;                   // guarded by mutex_
  std::deque<QueryRecord> recent_;  // guarded by mutex_
  PeriodicTask shrinker_;
};

}  // namespace trawl::fe
