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
  // It gives `state` an id. Unless it `may_forward` writes to the leader, they fail on a follower.
  Session(const Services& services, const ProcessList::Peer& peer, SessionState state, bool may_forward = true);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const SessionState& state() const { return state_; }
  // Begins anew, as whoever has logged in.
  void Become(SessionState state);
  // As after the login, but in the same database.
  void Reset() { Become({0, state_.account, state_.client_host, state_.catalog, state_.database}); }

  // Runs the statement that begins at `position`, and moves that past it. Unless `may_be_followed`, it must be the
  // last.
  void ExecuteNext(std::string_view sql, size_t& position, bool may_be_followed, ResultWriter& result);

  void ExecuteLoad(const HttpLoad& load, ResultWriter& result);

  void SetVariable(const std::string& name, const std::string& text);

  // `name` is a database, or catalog.database.
  void UseDatabase(const std::string& name);
  // For completing names, so it sends no request, and may be out of date or empty.
  std::vector<ColumnDef> KnownColumns(const std::string& table) const;

  // The columns that a statement would give; none unless it is a SELECT. It reads no row.
  std::vector<ColumnDef> Describe(std::string_view sql);

 private:
  // `text` is what the process list shows.
  void Execute(const sql::Statement& statement, StatementSource source, std::string text, ResultWriter& result);

  void Dispatch(const sql::Statement& statement, StatementSource source, bool is_change, ResultWriter& result);
  sql::Statement Parse(std::string_view sql, size_t& position, bool may_be_followed) const;

  const Services& services_;
  const bool may_forward_;
  SessionState state_;
};

}  // namespace trawl::fe
