#include "tests/support/proxy.h"

#include <httplib.h>

#include <algorithm>
#include <shared_mutex>
#include <utility>

#include "core/base/text.h"
#include "tests/support/process.h"

namespace trawl::test {

struct Proxy::State {
  std::string upstream;
  std::string url;
  std::shared_mutex handler_mutex;  // held while it runs, so that it is never replaced under a request
  Handler handler;
  std::mutex requests_mutex;
  std::vector<ProxyRequest> requests;
  std::unique_ptr<httplib::Server> server;
  std::jthread thread;
};

Proxy::Proxy(std::string upstream, const Options& options) : state_(new State{std::move(upstream)}) {
  std::signal(SIGPIPE, SIG_IGN);
  const bool uses_tls = !options.certificate.empty();
  state_->server =
      uses_tls ? std::make_unique<httplib::SSLServer>(options.certificate.c_str(), options.key.c_str(),
                                                      options.client_ca.empty() ? nullptr : options.client_ca.c_str())
               : std::make_unique<httplib::Server>();
  const auto serve = [this, prefix = options.prefix](const httplib::Request& in, httplib::Response& out) {
    ProxyRequest request{in.method, in.target.substr(std::min(prefix.size(), in.target.size())), in.body};
    for (const auto& [name, value] : in.headers) request.headers[ToLower(name)] = value;
    if (request.headers["x-opaque-id"] != "trawl-metadata-sync") {
      const std::lock_guard lock(state_->requests_mutex);
      state_->requests.push_back(request);
    }
    const std::shared_lock lock(state_->handler_mutex);
    std::optional<ProxyReply> reply = state_->handler ? state_->handler(request) : std::nullopt;
    if (!in.target.starts_with(prefix + "/")) reply = ProxyReply{404, "no such path"};
    if (!reply) reply = Forward(request);
    out.status = reply->status;
    out.set_content(reply->body, "application/json");
  };
  httplib::Server& server = *state_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(96); };  // a connection holds its thread
  server.set_tcp_nodelay(true).set_keep_alive_max_count(1000).set_keep_alive_timeout(1);
  server.Get(".*", serve).Post(".*", serve).Delete(".*", serve);
  const int port = FreePort();
  server.bind_to_port("127.0.0.1", port);
  state_->url = fmt::format("{}://127.0.0.1:{}{}", uses_tls ? "https" : "http", port, options.prefix);
  state_->thread = std::jthread([&server] { server.listen_after_bind(); });
  Eventually([&] { return server.is_running(); });
}

Proxy::~Proxy() {
  state_->server->stop();
  state_->thread.join();
}

const std::string& Proxy::url() const { return state_->url; }

void Proxy::SetHandler(Handler handler) {
  const std::unique_lock lock(state_->handler_mutex);
  state_->handler = std::move(handler);
}

ProxyReply Proxy::Forward(const ProxyRequest& request) const {
  httplib::Client client(state_->upstream);
  client.set_url_encode(false);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(std::chrono::minutes(1));
  httplib::Request out;
  out.method = request.method;
  out.path = request.target;
  out.body = request.body;
  out.set_header("Content-Type", "application/json");
  const httplib::Result reply = client.send(out);
  return reply ? ProxyReply{reply->status, reply->body} : ProxyReply{502, to_string(reply.error())};
}

std::vector<ProxyRequest> Proxy::TakeRequests() {
  const std::lock_guard lock(state_->requests_mutex);
  return std::exchange(state_->requests, {});
}

ProxyReply Forbidden() {
  return {403, R"({"error":{"type":"security_exception","reason":"no permissions"},"status":403})"};
}

}  // namespace trawl::test
