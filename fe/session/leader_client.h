#pragma once

#include <variant>

#include "core/net/security.h"
#include "fe/cluster/frontends.h"
#include "fe/session/load_headers.h"
#include "fe/session/result_writer.h"
#include "fe/session/session_state.h"

namespace grpc {
class ClientContext;
}
namespace trawl::rpc {
class Channels;
}
namespace trawl::wire {
class Forwarded;
}

namespace trawl::fe {

// What a statement was made from, and the leader can make it from again.
using StatementSource = std::variant<std::string_view, const HttpLoad*>;

// Has the leader make changes, whichever frontend that is. Thread-safe. What it is given outlives it.
class LeaderClient {
 public:
  LeaderClient(Frontends& frontends, CatalogStore& catalog, const Security& security);
  ~LeaderClient();

  // Calls `here` if this frontend leads, and otherwise `there`. While either fails with kNotLeader, it waits some
  // seconds for a leader, provided that `before_retry` agrees; that gives the query that the wait belongs to.
  void OnLeader(const std::function<void()>& here, const std::function<void()>& there,
                const std::function<std::shared_ptr<QueryState>()>& before_retry);

  // Runs the statement on another frontend. It fails with kNotLeader only if that has changed nothing.
  void Forward(StatementSource source, SessionState& session, QueryState& query, ResultWriter& result);
  // The one change that a read can make. This frontend's catalog has it once this returns.
  void AddArrayFields(const TableName& table, const FieldSet& fields, const std::shared_ptr<QueryState>& query);

 private:
  // `session` and `result` are null for what is not a statement.
  void Call(const wire::Forwarded& request, QueryState& query, SessionState* session, ResultWriter* result);
  // A leader that hangs closes no connection.
  void CancelCallsToDeposed();

  Frontends& frontends_;
  CatalogStore& catalog_;
  std::unique_ptr<rpc::Channels> channels_;
  std::mutex mutex_;
  std::vector<std::pair<Term, std::weak_ptr<grpc::ClientContext>>> calls_;  // guarded by mutex_
  PeriodicTask watch_;
};

}  // namespace trawl::fe
