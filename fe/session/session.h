#pragma once

#include <string_view>

#include "fe/session/result_writer.h"
#include "fe/session/services.h"
#include "fe/session/session_state.h"
#include "fe/sql/statement.h"

namespace trawl::fe {

// One client's statements, whatever protocol they come by. For one thread. `services` outlives it.
class Session {
 public:
  Session(const Services& services, const ProcessList::Peer& peer, const std::string& user);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const SessionState& state() const { return state_; }

  // Runs the statement that begins at `position`, and moves that past it. Unless `may_be_followed`, it must be the
  // last.
  void ExecuteNext(std::string_view sql, size_t& position, bool may_be_followed, ResultWriter& result);

  // `text` is what the process list shows.
  void Execute(const sql::Statement& statement, std::string text, ResultWriter& result);

  // `name` is a database, or catalog.database.
  void UseDatabase(const std::string& name, ResultWriter& result);
  // For completing names, so it sends no request, and may be out of date or empty.
  std::vector<ColumnDef> KnownColumns(const std::string& table) const;
  void SetVariable(const std::string& name, const ExprPtr& value) { state_.variables.Set(name, value); }
  void ResetVariables() { state_.variables = {}; }

 private:
  const Services& services_;
  SessionState state_;
};

}  // namespace trawl::fe
