#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/base/address.h"
#include "core/expr/expr.h"
#include "core/olap/distribution.h"

namespace trawl::olap {

// Sends rows to the replicas of their tablets, where they wait for the frontend's commit. Its input has, in this order:
//
//   if it `inserts`:      a value for each of the schema's columns, of any type that can be assigned to it;
//   if it `deletes`:      the tablet and the identity of a row to delete;
//   if it `reads_text`:   the line, the ordinal, and what is wrong with the line, if anything.
struct Write {
  struct Tablet {
    int64_t id = 0;
    std::vector<int64_t> backends;
    int64_t newcomer = 0;  // a backend that a replica is moving to, if any: it gets the rows, and has no vote
  };
  struct Partition {
    KeyRange range;
    std::vector<Tablet> tablets;  // by bucket
  };

  std::string table;  // for EXPLAIN; not sent
  Schema schema;
  Distribution distribution;
  std::vector<Partition> partitions;    // those that may be written, ascending
  std::map<int64_t, Address> backends;  // the data ports of the live ones
  int64_t transaction = 0;
  std::string time_zone;

  bool inserts = false;
  bool deletes = false;
  bool reads_text = false;
  bool numbers_rows = false;  // there is one driver, and its rows are as the user listed them
  bool tolerates_bad_rows = false;
  std::optional<ExprPtr> filter;  // over the schema's columns, once they are assigned
};

inline size_t MajorityOf(size_t replicas) { return replicas / 2 + 1; }

[[noreturn]] void FailWithoutMajority(int64_t tablet, size_t replicas, std::string_view cause);

// What the drivers of a Write have done. Each gives its own as its one row.
struct WriteReport {
  std::map<int64_t, int64_t> segments;  // how many were staged, by tablet
  int64_t rows = 0;
  int64_t unselected_rows = 0;
  int64_t bad_rows = 0;
  int64_t first_bad_ordinal = INT64_MAX;
  std::string first_problem;

  Batch ToBatch() const;
  void AddBatch(const Batch& reports);
};

}  // namespace trawl::olap
