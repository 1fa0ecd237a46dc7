#pragma once

#include <map>
#include <set>

#include "fe/olap/replica_tracker.h"

namespace trawl::fe {

// A few of a table's rows, by column.
struct Sample {
  std::map<olap::ColumnId, Column> columns;
  size_t rows = 0;
  int64_t table_rows = 0;
  std::map<olap::ColumnId, double> distinct;  // estimates, for the whole table
};

// Takes samples when they are first wanted, and again once a table has changed much. Thread-safe.
class Samples {
 public:
  Samples(const CatalogStore& catalog, BackendClient& client, const ReplicaTracker& tracker)
      : catalog_(catalog), client_(client), tracker_(tracker) {}

  // It has these columns, those of the indexes, and the first of the key.
  std::shared_ptr<const Sample> Of(const OlapTableDef& table, std::set<olap::ColumnId> ids,
                                   const std::vector<Backend>& live);

 private:
  using Clock = std::chrono::steady_clock;

  struct Entry {
    std::shared_ptr<const Sample> sample;
    int64_t schema_version = 0;
    int64_t version = 0;  // the latest of its tablets'
    int64_t rows = 0;
    Clock::time_point taken;
  };

  Sample Take(const OlapTableDef& table, std::set<olap::ColumnId> ids, int64_t rows,
              const std::vector<Backend>& live) const;

  const CatalogStore& catalog_;
  BackendClient& client_;
  const ReplicaTracker& tracker_;

  std::mutex mutex_;
  std::map<int64_t, Entry> entries_;  // guarded by mutex_; by table
};

}  // namespace trawl::fe
