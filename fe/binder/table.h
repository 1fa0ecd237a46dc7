#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/plan/fragment.h"

namespace trawl::fe {

// What a query wants of a table. Expressions and keys refer to `columns` by position.
struct ScanRequest {
  std::vector<ColumnDef> columns;
  ExprList conjuncts;           // the scan must apply all of these
  std::vector<size_t> outputs;  // the columns that are needed above it

  // These the table may use, or not.
  std::optional<AggregateSpec> aggregate;  // the one above the scan
  std::vector<SortKey> order;              // with `limit`: only the first rows in this order will be used
  uint64_t limit = kNoLimit;
};

struct ScanPlan {
  // What one backend reads.
  struct Share {
    size_t drivers = 1;
    std::vector<es::Split> splits;
    std::vector<olap::TabletVersion> tablets;
  };
  using Shares = std::map<int64_t, Share>;  // by backend

  plan::Step step;
  Shares shares;
  bool gives_few_rows = false;  // so that spreading their work over the backends would cost more than it saves
  // If each bucket is read on one backend: the outputs that choose a row's bucket, and those backends, with 0 for none.
  std::vector<size_t> bucket_outputs;
  std::vector<int64_t> bucket_backends;

  std::vector<ColumnDef> outputs;
  // If the table took part of the aggregate: what remains to be done, over `outputs`.
  std::optional<AggregateSpec> aggregate;
};

// What a scan is expected to give.
struct TableEstimate {
  double rows = 0;
  double all_rows = 0;           // these two are before its filter
  std::vector<double> distinct;  // of each output
};

// A table of any engine, as one statement sees it.
class Table {
 public:
  virtual ~Table() = default;

  // The columns of `*`.
  virtual const std::vector<ColumnDef>& columns() const = 0;
  // Also finds columns that are not part of `*`. A name of the very same case wins.
  virtual std::optional<ColumnDef> FindColumn(const std::string& name) const = 0;
  // The typed fields of the objects in a JSON column, where the table knows them.
  virtual es::Members MembersOf(const std::string&) const { return {}; }
  // Whether two scans in one statement may see different rows.
  virtual bool is_live() const { return false; }
  // These may ask servers, and so block.
  virtual ScanPlan PlanScan(const ScanRequest& request) const = 0;
  virtual TableEstimate Estimate(const ScanRequest& request) const = 0;
};

}  // namespace trawl::fe
