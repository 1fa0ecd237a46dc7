#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/future.h"
#include "core/base/memory.h"
#include "core/es/connection.h"

namespace trawl::es {

struct HttpRequest {
  std::shared_ptr<const Connection> connection;
  std::vector<std::string> bases;  // URLs to try in turn, until one accepts a connection
  std::string method;
  std::string target;  // the encoded path and query
  std::string body;
  std::string opaque_id;
  std::shared_ptr<MemoryAccount> memory;  // is charged for the reply; may be null
};

struct HttpReply {
  // simdjson reads a little past the end of its input.
  static constexpr size_t kPadding = 64;

  std::string base;              // the last that was tried
  int status = 0;                // 0 if no whole reply came
  std::optional<Error> failure;  // why not
  Buffer<char> body;             // with room for kPadding more bytes

  std::string_view text() const { return {body.data(), body.size()}; }
};

// Runs all of a process's HTTP requests on one thread, over reused connections. It queues what would pass the cap
// of requests in flight to one node, and backs off where a node says that it is overloaded. Thread-safe.
class HttpClient {
 public:
  explicit HttpClient(int max_requests_per_node);
  // Gives requests a moment to finish, so that server contexts are released.
  ~HttpClient();

  // Dropping the future, with no callback on it, abandons the request. Callbacks run on the client's thread.
  Future<HttpReply> Send(HttpRequest request);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace trawl::es
