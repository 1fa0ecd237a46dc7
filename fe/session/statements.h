#pragma once

#include "fe/session/result_writer.h"
#include "fe/session/statement_environment.h"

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
void Execute(const sql::CreateTable& create, const StatementCall& call);
void Execute(const sql::CreateCatalog& create, const StatementCall& call);
void Execute(const sql::Drop& drop, const StatementCall& call);
void Execute(const sql::AlterProperties& alter, const StatementCall& call);
void Execute(const sql::AlterBackends& alter, const StatementCall& call);
void Execute(const sql::CreateImage& create, const StatementCall& call);

// session_statements.cc
void Execute(const sql::Use& use, const StatementCall& call);
void Execute(const sql::Set& set, const StatementCall& call);
void Execute(const sql::Kill& kill, const StatementCall& call);
inline void Execute(const sql::TransactionControl&, const StatementCall&) {}

// show_statement.cc
void Execute(const sql::Show& show, const StatementCall& call);

// Optimizes and runs a bound plan, and writes its rows.
void RunPlan(logical::Plan plan, const StatementEnvironment& environment, const StatementCall& call);

}  // namespace trawl::fe
