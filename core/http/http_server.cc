#include "core/http/http_server.h"

#include <absl/cleanup/cleanup.h>
#include <httplib.h>
#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace trawl {
namespace {

using Clock = SocketStream::Clock;

constexpr size_t kMaxConnections = 256;
constexpr size_t kMaxHeadBytes = size_t{256} << 10;
constexpr std::chrono::seconds kHeadTimeout{10};
constexpr std::chrono::seconds kSilenceTimeout{600};
constexpr std::chrono::seconds kLingerTimeout{2};

// The connection as cpp-httplib reads it. That percent-decodes the values of headers, which would change
// `where: name LIKE '%41%'`, so each % in a header reaches it as %25. It reads the head a byte at a time.
class RequestStream final : public httplib::Stream {
 public:
  explicit RequestStream(SocketStream& stream) : stream_(stream) {}

  // Once we have answered, the library's own answer goes nowhere.
  void Mute() { is_muted_ = true; }

  ssize_t read(char* bytes, size_t size) override {
    const std::string_view got = is_in_body_ ? stream_.Read(size, Clock::now() + kSilenceTimeout) : ReadOfHead();
    return got.empty() ? -1 : static_cast<ssize_t>(got.copy(bytes, size));
  }

  ssize_t write(const char* bytes, size_t size) override {
    if (!is_muted_) stream_.Write({bytes, size});
    return static_cast<ssize_t>(size);
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return 0; }

 private:
  std::string_view ReadOfHead() {
    if (!owed_.empty()) return std::exchange(owed_, owed_.substr(1)).substr(0, 1);
    const std::string_view got = ++head_bytes_ > kMaxHeadBytes ? "" : stream_.Read(1, head_deadline_);
    if (got.empty()) return got;
    if (got == "%" && is_past_first_line_) owed_ = "25";
    last_bytes_ = last_bytes_ << 8 | static_cast<uint8_t>(got[0]);
    is_past_first_line_ |= got == "\n";
    is_in_body_ = last_bytes_ == 0x0D0A0D0A;
    return got;
  }

  SocketStream& stream_;
  const Clock::time_point head_deadline_ = Clock::now() + kHeadTimeout;
  std::string_view owed_;
  size_t head_bytes_ = 0;
  uint32_t last_bytes_ = 0;
  bool is_past_first_line_ = false;
  bool is_in_body_ = false;
  bool is_muted_ = false;
};

int StatusOf(ErrorCode code) {
  using enum ErrorCode;
  switch (code) {
    case kAccessDenied:
      return 401;
    case kDatabaseDenied:
    case kTableDenied:
    case kKillDenied:
    case kNeedsAdmin:
      return 403;
    case kPacketTooLarge:
      return 413;
    case kOther:
    case kOutOfMemory:
    case kOutcomeUnknown:
    case kNotLeader:
    case kBackendLost:
    case kSourceLost:
    case kSourceUnreachable:
    case kSourceFailed:
    case kTimeout:
    case kCancelled:
      return 500;
    default:
      return 400;
  }
}

// The library parses the request. The handler writes the reply, and so can choose its status after its work has begun.
class Exchange final : httplib::Server {
 public:
  Exchange(SocketStream& stream, HttpRequest request, const HttpHandler& handler)
      : stream_(stream), input_(stream), request_(std::move(request)), handler_(handler) {}

  void Run() {
    set_pre_routing_handler([&](const httplib::Request& parsed, httplib::Response&) {
      if (parsed.method == "POST" || parsed.method == "PUT") return HandlerResponse::Unhandled;
      Answer(parsed);
      return HandlerResponse::Handled;
    });
    const auto with_body = [&](const httplib::Request& parsed, httplib::Response&, const httplib::ContentReader& read) {
      request_.read_body = [&](const std::function<void(std::string_view)>& take) {
        if (!parsed.has_header("Content-Length") && !parsed.has_header("Transfer-Encoding")) return true;
        return !parsed.is_multipart_form_data() && read([&](const char* bytes, size_t size) {
          take({bytes, size});
          return true;
        });
      };
      Answer(parsed);
    };
    Post(".*", with_body).Put(".*", with_body);
    bool is_closed = false;
    process_request(input_, true, is_closed, nullptr);
  }

 private:
  void Answer(const httplib::Request& parsed) {
    request_.method = parsed.method == "HEAD" ? "GET" : parsed.method;
    request_.path = parsed.path;
    for (const auto& [name, value] : parsed.headers) request_.headers[ToLower(name)] = value;
    request_.parameters = {parsed.params.begin(), parsed.params.end()};
    request_.takes_chunks = parsed.version == "HTTP/1.1";
    const absl::Cleanup mute = [&] { input_.Mute(); };
    HttpReply reply(stream_, parsed.method != "HEAD");
    try {
      handler_(request_, reply);
      if (!reply.has_begun())
        reply.SendError(404, {ErrorCode::kUnknownCommand,
                              fmt::format("There is no {} {}", parsed.method, Abbreviate(parsed.path))});
    } catch (const std::exception& exception) {
      const Error error = Error::From(exception);
      if (!reply.has_begun()) reply.SendError(StatusOf(error.code()), error);
    }
  }

  SocketStream& stream_;
  RequestStream input_;
  HttpRequest request_;
  const HttpHandler& handler_;
};

void Serve(int socket, const Address& client, const TlsAcceptor* tls, const HttpHandler& handler) {
  const timeval patience{kSilenceTimeout.count(), 0};
  setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
  SocketStream stream(socket);
  if (tls != nullptr) stream.StartTls(*tls);
  Exchange(stream, {.client = client, .socket = socket}, handler).Run();
  // To close with bytes unread would reset the connection, and could lose the reply.
  shutdown(socket, SHUT_WR);
  SocketStream rest(socket);
  for (const Clock::time_point deadline = Clock::now() + kLingerTimeout; !rest.Read(SIZE_MAX, deadline).empty();) {
  }
}

}  // namespace

void HttpReply::AddHeader(std::string_view name, std::string_view value) {
  headers_ += fmt::format("{}: {}\r\n", name, value);
}

std::string HttpReply::Head(int status, std::string_view type) {
  has_begun_ = true;
  return fmt::format(
      "HTTP/1.1 {} {}\r\nContent-Type: {}\r\nConnection: close\r\nCache-Control: no-store\r\nX-Content-Type-Options: "
      "nosniff\r\n{}\r\n",
      status, status == 200 ? "OK" : "Failed", type, headers_);
}

void HttpReply::Send(int status, std::string_view type, std::string_view body) {
  AddHeader("Content-Length", std::to_string(body.size()));
  stream_.Write(Head(status, type).append(has_body_ ? body : ""));
}

void HttpReply::SendError(int status, const Error& error) {
  const nlohmann::json json = {{"error", {{"code", static_cast<int>(error.code())}, {"message", error.what()}}}};
  Send(status, kJsonType, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void HttpReply::Begin(std::string_view type) {
  AddHeader("Transfer-Encoding", "chunked");
  stream_.Write(Head(200, type));
}

void HttpReply::AddChunk(std::string_view bytes) {
  if (!bytes.empty()) stream_.Write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

void HttpReply::End() { stream_.Write("0\r\n\r\n"); }

TcpServer::Protocol HttpProtocol(std::string port_setting, const TlsAcceptor* tls, HttpHandler handler) {
  const auto serve = [tls, handler = std::move(handler)](int socket, const Address& client) {
    Serve(socket, client, tls, handler);
  };
  return {std::move(port_setting), kMaxConnections, serve,
          fmt::format(
              "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\nToo many connections; the limit is {}\n",
              kMaxConnections)};
}

}  // namespace trawl
