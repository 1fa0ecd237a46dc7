#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/base/error.h"
#include "core/net/socket_stream.h"
#include "core/net/tcp_server.h"

namespace trawl {

struct HttpRequest {
  // Each is empty if there is none.
  std::string Header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
  std::string Parameter(const std::string& name) const { return parameters.contains(name) ? parameters.at(name) : ""; }

  std::string method;  // GET, which stands for HEAD too, POST or PUT
  std::string path;
  std::map<std::string, std::string> headers;  // by name in lower case
  std::map<std::string, std::string> parameters;
  Address client;
  int socket;
  bool takes_chunks;
  // Hands over the body, once. Returns whether it came whole.
  std::function<bool(const std::function<void(std::string_view)>& take)> read_body;
};

// One answer: either `Send`, or `Begin`, chunks and `End`. A client sees one that was not ended as broken. Each fails
// if the client has gone.
class HttpReply {
 public:
  HttpReply(SocketStream& stream, bool has_body) : stream_(stream), has_body_(has_body) {}

  // The value is the server's own text.
  void AddHeader(std::string_view name, std::string_view value);

  void Send(int status, std::string_view type, std::string_view body);
  // As JSON.
  void SendError(int status, const Error& error);

  void Begin(std::string_view type);
  void AddChunk(std::string_view bytes);
  void End();

  bool has_begun() const { return has_begun_; }

 private:
  std::string Head(int status, std::string_view type);

  SocketStream& stream_;
  const bool has_body_;
  std::string headers_;
  bool has_begun_ = false;
};

inline constexpr std::string_view kJsonType = "application/json";

// If it sends nothing, the path is unknown. What it throws is answered as an error.
using HttpHandler = std::function<void(const HttpRequest&, HttpReply&)>;

// One request to a connection. Given `tls`, which outlives the server, it speaks nothing but HTTPS.
TcpServer::Protocol HttpProtocol(std::string port_setting, const TlsAcceptor* tls, HttpHandler handler);

}  // namespace trawl
