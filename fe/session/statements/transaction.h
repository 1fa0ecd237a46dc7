#pragma once

#include <map>
#include <optional>

#include "core/base/claim.h"
#include "fe/binder/logical_plan.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {

// One statement's write to one OLAP table. Rows are staged on the replicas, made a version there, and seen once that is
// logged. If it ends before that, nothing is written. What it is given outlives it.
class Transaction {
 public:
  struct Options {
    std::vector<std::string> partitions;  // those that may be written; empty for all
    bool overwrites = false;
    // Other writes wait from the start, and not only during the commit: for a statement that reads what it changes.
    bool locks_early = false;
    std::string label;
    std::optional<double> max_filter_ratio;
  };

  Transaction(const TableName& name, Options options, StatementEnvironment& environment, const StatementCall& call);

  // To a table whose replicas have been created, and which is not logged yet.
  Transaction(const TableName& name, OlapTablePtr table, StatementEnvironment& environment, const StatementCall& call);

  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  const OlapTableDef& table() const { return *table_; }

  // `write` says what the plan's rows are for; the rest of it is filled in here.
  void Stage(logical::Plan rows, olap::Write write, const Coordinator::Feeder& feed = nullptr);

  void Commit();

  // For a table that is not logged yet: its definition with the rows in it.
  OlapTableDef Prepare();

 private:
  const TableName name_;
  const Options options_;
  StatementEnvironment& environment_;
  const StatementCall& call_;
  OlapCluster& olap_;

  Arrivals::Write arrivals_;
  Claim label_;
  Claim lock_;
  OlapTablePtr table_;
  Claim lease_;  // while the replicas hold rows for it
  StagedRows staged_;
};

// Stages the rows of a plan, whose outputs are for the columns that `insert` names.
void StageRows(logical::Plan rows, const sql::Insert& insert, const SessionFacts& facts, Transaction& transaction);

// The table of that name, which must be an OLAP table, and its lock.
std::pair<OlapTablePtr, Claim> LockTable(const TableName& name, const Services& services, const QueryState& query);

// Puts a projection above a plan that gives each of the schema's columns, from the output that `sources` names or else
// from its default, and then the outputs from `first_extra` on.
void ArrangeColumns(const olap::Schema& schema, const std::map<olap::ColumnId, size_t>& sources, size_t first_extra,
                    const SessionFacts& facts, logical::Plan& plan);

}  // namespace trawl::fe
