#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace trawl::test {

struct ProxyRequest {
  std::string method;
  std::string target;  // as it was sent, less the proxy's prefix
  std::string body;
  std::map<std::string, std::string> headers;  // names in lower case

  // Whether the target or the body holds the text.
  bool Has(std::string_view text) const {
    return target.find(text) != std::string::npos || body.find(text) != std::string::npos;
  }
};

struct ProxyReply {
  int status;
  std::string body;
};

// Stands in front of a real server, on loopback, to watch requests and to give the refusals, failures and dialects
// that the real one cannot. Thread-safe.
class Proxy {
 public:
  // Nothing to pass the request on as it is.
  using Handler = std::function<std::optional<ProxyReply>(const ProxyRequest&)>;

  struct Options {
    std::string prefix;
    std::string certificate;  // these three are files; with the first two it speaks TLS
    std::string key;
    std::string client_ca;
  };

  explicit Proxy(std::string upstream, const Options& options = {});
  ~Proxy();

  const std::string& url() const;
  void SetHandler(Handler handler);
  ProxyReply Forward(const ProxyRequest& request) const;

  // Those since the last call, but for the periodic sync's.
  std::vector<ProxyRequest> TakeRequests();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

ProxyReply Forbidden();

}  // namespace trawl::test
