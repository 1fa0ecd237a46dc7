#include "core/net/tcp_server.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>

#include "core/base/error.h"
#include "core/base/log.h"
#include "core/base/text.h"

namespace trawl {
namespace {

void Enable(const FileDescriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof(on));
}

FileDescriptor Listen(const Address& address, std::string_view setting) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
      error != 0) {
    Fail(ErrorCode::kOther, "cannot listen on {}: {}; set another bind_address", address.host, gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  FileDescriptor listener(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  Enable(listener, SOL_SOCKET, SO_REUSEADDR);
  if (bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 || listen(listener.get(), SOMAXCONN) != 0) {
    FailWithErrno(fmt::format("listen on {}, the bind_address and {}", address.ToString(), setting));
  }
  return listener;
}

Address NameOf(const sockaddr_storage& address, socklen_t size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(reinterpret_cast<const sockaddr*>(&address), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  constexpr std::string_view kMappedFour = "::ffff:";
  const std::string_view ip = host.data();
  return {std::string(ip.substr(ip.starts_with(kMappedFour) ? kMappedFour.size() : 0)),
          ParseInteger<int>(port.data()).value_or(0)};
}

}  // namespace

TcpServer::TcpServer(const Address& address, Protocol protocol)
    : protocol_(std::move(protocol)),
      listener_(Listen(address, protocol_.port_setting)),
      acceptor_([this](const std::stop_token& stop) { Accept(stop); }) {}

TcpServer::~TcpServer() {
  acceptor_.request_stop();
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  for (const Client& client : clients_) shutdown(client.socket.get(), SHUT_RDWR);
  clients_.clear();  // a query ends when its client is seen to have gone
}

void TcpServer::Accept(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    sockaddr_storage address{};
    socklen_t size = sizeof(address);
    FileDescriptor socket(accept4(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size, SOCK_CLOEXEC));
    clients_.remove_if([](const Client& client) { return client.has_ended.load(); });
    if (!socket.valid()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // perhaps out of descriptors
      continue;
    }
    if (clients_.size() >= protocol_.max_connections) {
      send(socket.get(), protocol_.refusal.data(), protocol_.refusal.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      continue;
    }
    Enable(socket, IPPROTO_TCP, TCP_NODELAY);
    Enable(socket, SOL_SOCKET, SO_KEEPALIVE);
    Client& client = clients_.emplace_back();
    client.socket = std::move(socket);
    client.thread = std::jthread([this, &client, name = NameOf(address, size)] { Serve(client, name); });
  }
}

void TcpServer::Serve(Client& client, const Address& name) const {
  try {
    protocol_.serve(client.socket.get(), name);
  } catch (const std::exception& error) {
    LogInfo("The connection from {} ended: {}", name.ToString(), error.what());
  }
  client.has_ended = true;
  shutdown(client.socket.get(), SHUT_RDWR);
}

}  // namespace trawl
