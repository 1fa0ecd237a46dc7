#include "fe/http/http_server.h"

#include <httplib.h>

#include <set>

#include "core/base/file_descriptor.h"
#include "core/base/text.h"
#include "fe/http/stream_load.h"

namespace trawl::fe {
namespace {

constexpr size_t kThreads = 32;
constexpr size_t kMaxConnections = 256;
constexpr time_t kSilenceSeconds = 600;
constexpr size_t kMaxHeadBytes = size_t{256} << 10;

// cpp-httplib percent-decodes the values of headers, which would change `where: name LIKE '%41%'`. So each % in a
// header reaches it as %25. It reads the head of a request a byte at a time.
class LiteralHeaders final : public httplib::Stream {
 public:
  explicit LiteralHeaders(httplib::Stream& socket) : socket_(socket) {}

  ssize_t read(char* bytes, size_t size) override {
    if (!owed_.empty()) {
      bytes[0] = owed_[0];
      owed_.remove_prefix(1);
      return 1;
    }
    if (is_in_body_) return socket_.read(bytes, size);
    const ssize_t got = ++head_bytes_ > kMaxHeadBytes ? -1 : socket_.read(bytes, 1);
    if (got <= 0) return got;
    if (bytes[0] == '%' && is_past_first_line_) owed_ = "25";
    last_bytes_ = last_bytes_ << 8 | static_cast<uint8_t>(bytes[0]);
    is_past_first_line_ |= bytes[0] == '\n';
    is_in_body_ = last_bytes_ == 0x0D0A0D0A;
    return got;
  }

  bool is_readable() const override { return socket_.is_readable(); }
  bool is_writable() const override { return socket_.is_writable(); }
  ssize_t write(const char* bytes, size_t size) override { return socket_.write(bytes, size); }
  void get_remote_ip_and_port(std::string& ip, int& port) const override { socket_.get_remote_ip_and_port(ip, port); }
  void get_local_ip_and_port(std::string& ip, int& port) const override { socket_.get_local_ip_and_port(ip, port); }
  socket_t socket() const override { return socket_.socket(); }

 private:
  httplib::Stream& socket_;
  std::string_view owed_;
  size_t head_bytes_ = 0;
  uint32_t last_bytes_ = 0;
  bool is_past_first_line_ = false;
  bool is_in_body_ = false;
};

// The connection that this thread serves.
thread_local int current_socket = -1;
thread_local bool is_refusing = false;

// Past the limit, a connection is refused at once, on the thread that accepted it.
class BoundedPool final : public httplib::TaskQueue {
 public:
  void enqueue(std::function<void()> serve) override {
    is_refusing = open_ >= kMaxConnections;
    if (is_refusing) return serve();
    ++open_;
    pool_.enqueue([this, serve = std::move(serve)] {
      serve();
      --open_;
    });
  }
  void shutdown() override { pool_.shutdown(); }

 private:
  std::atomic<size_t> open_ = 0;
  httplib::ThreadPool pool_{kThreads};
};

void Refuse(int socket) {
  const std::string reply = fmt::format(
      "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n\r\nToo many connections; the limit is {}\n",
      kMaxConnections);
  send(socket, reply.data(), reply.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace

class HttpServer::Listener final : public httplib::Server {
 public:
  Listener(const Address& address, const Services& services) {
    new_task_queue = [] { return new BoundedPool; };
    set_socket_options([](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
    set_tcp_nodelay(true);
    Put(R"(/api/([^/]+)/([^/]+)/_stream_load)",
        [&services](const httplib::Request& request, httplib::Response& response, const httplib::ContentReader& read) {
          StreamLoadRequest load{
              {request.matches[1], request.matches[2]}, {request.remote_addr, request.remote_port}, current_socket};
          for (const auto& [name, value] : request.headers) load.headers[ToLower(name)] = value;
          load.read_body = [&](const std::function<void(std::string_view)>& take) {
            return !request.is_multipart_form_data() && read([&](const char* bytes, size_t size) {
              take({bytes, size});
              return true;
            });
          };
          const HttpReply reply = StreamLoad(load, services);
          response.status = reply.status;
          response.set_content(reply.json, "application/json");
        });
    if (!bind_to_port(address.host, address.port))
      Fail(ErrorCode::kOther, "cannot listen on {}; set another http_port", address.ToString());
    ::listen(svr_sock_, SOMAXCONN);  // its own backlog is 5
    thread_ = std::jthread([this] { listen_after_bind(); });
    while (!is_running()) std::this_thread::yield();  // until then, `stop` would do nothing
  }

  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  ~Listener() override {
    stop();
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    for (const int socket : open_) shutdown(socket, SHUT_RDWR);
  }

 private:
  // One request to a connection.
  bool process_and_close_socket(int socket) override {
    const FileDescriptor owner(socket);
    if (is_refusing) return Refuse(socket), false;
    std::unique_lock lock(mutex_);
    if (is_stopping_) return false;
    open_.insert(current_socket = socket);
    lock.unlock();
    const bool is_served = httplib::detail::process_client_socket(
        socket, kSilenceSeconds, 0, kSilenceSeconds, 0, [&](httplib::Stream& raw) {
          LiteralHeaders stream(raw);
          bool is_closed = false;
          return process_request(stream, true, is_closed, nullptr);
        });
    lock.lock();
    open_.erase(socket);
    return is_served;
  }

  std::mutex mutex_;
  std::set<int> open_;        // guarded by mutex_
  bool is_stopping_ = false;  // guarded by mutex_
  std::jthread thread_;
};

HttpServer::HttpServer(const Address& address, const Services& services)
    : listener_(std::make_unique<Listener>(address, services)) {}

HttpServer::~HttpServer() = default;

}  // namespace trawl::fe
