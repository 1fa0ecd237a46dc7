#pragma once

#include <optional>
#include <vector>

#include "core/base/claim.h"
#include "fe/binder/environment.h"
#include "fe/session/access.h"
#include "fe/session/services.h"
#include "fe/session/session_state.h"
#include "fe/session/table_opener.h"

namespace trawl::fe {

// One attempt at one statement: its query id, its view of the session and of the backends, and the tables that it has
// opened. KILL and the timeout reach it from when it is made.
class StatementEnvironment final : public Environment {
 public:
  StatementEnvironment(const Services& services, const SessionState& session);

  const SessionFacts& facts() const override { return facts_; }
  std::optional<SystemTable> FindSystemTable(const sql::Name& name) override;
  std::optional<View> FindView(const sql::Name& name) override;
  std::shared_ptr<const Table> OpenTable(const sql::Name& name) override;
  ExprPtr SystemVariable(const std::string& name) const override { return session_.variables.Get(name); }
  ExprPtr UserVariable(const std::string& name) const override { return session_.variables.GetUser(name); }

  const std::shared_ptr<QueryState>& query() const { return query_; }
  const TableOpener& tables() const { return tables_; }
  // By the catalog as this frontend has it now.
  Access access() const { return {*services_.catalog.snapshot(), session_}; }
  // The frontend's, from before the attempt has seen anything.
  Term term() const { return term_; }
  // Waits for a place among the running queries, unless it has one. That must come before it takes any lock.
  void Admit();
  std::shared_ptr<const Table> OpenOlap(const std::string& name, OlapTablePtr table) const;

  // Those that were alive when it was first called.
  const std::vector<Backend>& backends() const;

  // Optimizes the plan, and cuts it into fragments. That may run the small sides of its joins.
  DistributedPlan Distribute(logical::Plan& plan, std::shared_ptr<const olap::Write> write = nullptr) const;

  // Others can see the plan meanwhile, and after.
  std::shared_ptr<Execution> Run(DistributedPlan plan, const std::function<void(const Batch&)>& consume,
                                 const Coordinator::Feeder& feed = nullptr) const;
  // For a plan that is only to be shown.
  void RunNothing() { is_only_shown_ = true; }

  // Tables opened after this are read with no filter or aggregate pushed.
  void ForgoPushdown() { may_push_down_ = false; }
  bool has_pushed_down() const { return !opened_.empty() && opened_.back().second->state().settings.pushes_down; }

  // Makes an inferred column of an opened table an ARRAY, durably. `culprit` is "index/column", as a scan's error has
  // it. Returns the column's name, or nothing if there is no such column.
  std::optional<std::string> PromoteToArray(const std::string& culprit);

 private:
  const Snapshot& snapshot();
  // Fails unless the session may read it.
  TableName ReadableName(const sql::Name& name);
  DistributedPlan Finish(logical::Plan& plan, std::shared_ptr<const olap::Write> write) const;
  void RunPart(logical::Plan& plan, const std::function<void(const Batch&)>& consume) const;

  const Services& services_;
  const SessionState& session_;
  const SessionFacts facts_;
  const Term term_;
  const std::shared_ptr<QueryState> query_;
  const TableOpener tables_;
  Claim place_;
  std::shared_ptr<ScanBudget> scan_budget_;
  mutable std::optional<std::vector<Backend>> backends_;
  std::shared_ptr<const Snapshot> snapshot_;  // taken with the first table, so that all OLAP tables are of one moment
  bool may_push_down_ = true;
  bool is_only_shown_ = false;
  std::vector<std::pair<TableName, std::shared_ptr<const EsTable>>> opened_;
};

}  // namespace trawl::fe
