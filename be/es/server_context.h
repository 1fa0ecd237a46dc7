#pragma once

#include <functional>
#include <optional>
#include <string>

#include "be/es/context_limiter.h"
#include "core/es/client.h"

namespace trawl::be {

// A scroll or a point in time. It keeps the newest id that the server has given, and releases the context when it is
// destroyed, however the read ends, even if the request that opens the context is still in flight.
class ServerContext {
 public:
  using MakeClose = std::function<es::Request(const std::string& id)>;

  // `id_member` is where replies have the id.
  ServerContext(const es::Client& client, ContextLimiter::Permit permit, std::string id_member, MakeClose make_close);
  ServerContext(const ServerContext&) = delete;
  ServerContext& operator=(const ServerContext&) = delete;
  ~ServerContext();

  // Empty until a reply has had one.
  const std::string& id() const { return id_; }

  // A reply that may bring a new id. Await `expected`, and pass the reply straight to `Received`.
  void Expect(const Future<es::HttpReply>& reply) { expected_ = reply; }
  bool is_expecting() const { return expected_.has_value(); }
  const Future<es::HttpReply>& expected() const { return *expected_; }
  void Received(const es::HttpReply& reply);

  // Elasticsearch may change the id of a point in time at any search.
  void UpdateId(std::string id) {
    if (!id.empty()) id_ = std::move(id);
  }

 private:
  es::Client client_;
  ContextLimiter::Permit permit_;
  std::string id_member_;
  MakeClose make_close_;
  std::string id_;
  std::optional<Future<es::HttpReply>> expected_;
};

}  // namespace trawl::be
