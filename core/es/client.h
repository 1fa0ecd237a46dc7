#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/es/http_client.h"
#include "core/es/json.h"

namespace trawl::es {

struct Request {
  std::string method;
  std::string path;                               // encoded
  std::map<std::string, std::string> parameters;  // not encoded; sorted, as AWS signatures need
  std::string body;

  std::string Target() const;
};

// Sends the requests of one query to one cluster. Cheap to copy; thread-safe. `http` outlives every copy.
class Client {
 public:
  Client(HttpClient& http, std::shared_ptr<const Connection> connection, std::string query_id,
         std::shared_ptr<MemoryAccount> memory = nullptr);

  // A client that goes to this node, and to `hosts` if the node cannot be reached or `url` is empty.
  Client Preferring(const std::string& url) const;
  // A client that goes nowhere else.
  Client Only(const std::string& url) const;
  // Searches pass over a frozen index unless told not to, and a server with none may object to being told.
  Client Seeing(bool frozen_indices) const;
  // For releasing server contexts, which must not fail for lack of memory.
  Client Uncharged() const;
  const Connection& connection() const { return *connection_; }
  const std::string& first_choice() const { return bases_.front(); }

  Future<HttpReply> Send(Request request) const;

  // Fails unless the reply is an HTTP success, with the server's own reason.
  void Check(const HttpReply& reply) const;
  // Also fails on what is not JSON, and on a search that timed out or lost a shard.
  Json Parse(const HttpReply& reply) const;
  // For a reply that says it is whole or not in these members.
  void CheckWhole(const HttpReply& reply, bool timed_out, const Json& shards) const;

 private:
  std::string WithoutSecrets(std::string message) const;

  HttpClient* http_;
  std::shared_ptr<const Connection> connection_;
  std::vector<std::string> bases_;
  std::string query_id_;
  std::shared_ptr<MemoryAccount> memory_;
  bool sees_frozen_indices_ = false;
};

// `hits.total` of a search reply, which is a bare number before Elasticsearch 7.
int64_t TotalHits(const Json& reply);

}  // namespace trawl::es
