#pragma once

#include "fe/session/result_writer.h"
#include "fe/session/statement_environment.h"
#include "fe/sql/statement.h"

namespace trawl::fe {

// What a statement runs with.
struct StatementCall {
  const Services& services;
  SessionState& session;
  ResultWriter& result;
};

// query_statements.cc
void Execute(const sql::Select& select, const StatementCall& call);
void Execute(const sql::Explain& explain, const StatementCall& call);

// ddl_statements.cc
void Execute(const sql::CreateDatabase& create, const StatementCall& call);
void Execute(const sql::CreateEsTable& create, const StatementCall& call);
void Execute(const sql::CreateCatalog& create, const StatementCall& call);
void Execute(const sql::Drop& drop, const StatementCall& call);
void Execute(const sql::AlterProperties& alter, const StatementCall& call);
void Execute(const sql::RenameTables& rename, const StatementCall& call);
// cluster_statements.cc
void Execute(const sql::AlterNodes& alter, const StatementCall& call);
void Execute(const sql::CreateImage& create, const StatementCall& call);

// account_statements.cc
void Execute(const sql::ChangeAccounts& change, const StatementCall& call);
void Execute(const sql::Grant& grant, const StatementCall& call);
// olap_ddl_statements.cc
void Execute(const sql::CreateOlapTable& create, const StatementCall& call);
void Execute(const sql::AlterTable& alter, const StatementCall& call);

// view_statements.cc
void Execute(const sql::CreateView& create, const StatementCall& call);

// write_statements.cc
void Execute(const sql::Insert& insert, const StatementCall& call);
void Execute(const sql::Modify& modify, const StatementCall& call);

// load_statement.cc
void Execute(const sql::Load& load, const StatementCall& call);

// session_statements.cc
void Execute(const sql::Use& use, const StatementCall& call);
void Execute(const sql::Set& set, const StatementCall& call);
void Execute(const sql::Kill& kill, const StatementCall& call);
void Execute(sql::TransactionControl control, const StatementCall& call);

// listings/show_statement.cc
void Execute(const sql::Show& show, const StatementCall& call);

// Fails if the name is in an Elasticsearch catalog.
TableName InDefaultCatalog(TableName name);

// Tries again, as long as no row has left, when a backend or a search node is lost, a column turns out to hold arrays,
// or the server will not take a filter, as under search.allow_expensive_queries = false. An attempt that fails has
// written nothing.
void RunWithRetries(const StatementCall& call, const std::function<void(StatementEnvironment&)>& attempt);

// Optimizes and runs a bound plan, and writes its rows.
void RunPlan(logical::Plan plan, const StatementEnvironment& environment, const StatementCall& call);

}  // namespace trawl::fe
