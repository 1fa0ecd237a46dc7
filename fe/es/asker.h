#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "core/es/client.h"
#include "core/exec/query_state.h"

namespace trawl::fe {

// The frontend's blocking use of a cluster. A wait ends when its query is aborted. `query` outlives it.
class Asker {
 public:
  Asker(es::Client client, const QueryState& query) : client_(std::move(client)), query_(query) {}

  Asker Seeing(bool frozen_indices) const { return {client_.Seeing(frozen_indices), query_}; }

  const es::Client& client() const { return client_; }
  Future<es::HttpReply> Send(const es::Request& request) const { return client_.Send(request); }

  es::HttpReply Await(const Future<es::HttpReply>& reply) const {
    constexpr std::chrono::milliseconds kCheckForAbortEvery{50};
    while (!reply.WaitFor(kCheckForAbortEvery)) query_.ThrowIfAborted();
    return reply.Take();
  }

  es::Json Require(const Future<es::HttpReply>& reply) const { return client_.Parse(Await(reply)); }

  // For what can be done without: nothing if the server answers with any error. Fails if it does not answer.
  std::optional<es::Json> IfGiven(const es::HttpReply& reply) const {
    try {
      return client_.Parse(reply);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kSourceUnreachable) throw;
      return std::nullopt;
    }
  }
  std::optional<es::Json> IfGiven(const Future<es::HttpReply>& reply) const { return IfGiven(Await(reply)); }

 private:
  es::Client client_;
  const QueryState& query_;
};

}  // namespace trawl::fe
