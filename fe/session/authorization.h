#pragma once

#include "fe/session/session_state.h"
#include "fe/sql/statement.h"

namespace trawl::fe {

// Fails unless the session may make that change. What a statement reads is checked as each table is opened.
void Authorize(const sql::Statement& statement, const Snapshot& snapshot, const SessionState& session);

}  // namespace trawl::fe
