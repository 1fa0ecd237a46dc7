#include "fe/mysql/server.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>

#include "core/base/text.h"
#include "fe/mysql/connection.h"

namespace trawl::fe::mysql {
namespace {

void Enable(const FileDescriptor& socket, int level, int option) {
  const int on = 1;
  setsockopt(socket.get(), level, option, &on, sizeof(on));
}

FileDescriptor Listen(const Address& address) {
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
    FailWithErrno(fmt::format("listen on {}, the bind_address and query_port", address.ToString()));
  }
  return listener;
}

Address NameOf(const sockaddr_storage& address, socklen_t size) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(reinterpret_cast<const sockaddr*>(&address), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), ParseInteger<int>(port.data()).value_or(0)};
}

}  // namespace

Server::Server(const Address& address, int max_connections, const Services& services)
    : max_connections_(max_connections),
      services_(services),
      listener_(Listen(address)),
      acceptor_([this](const std::stop_token& stop) { Accept(stop); }) {}

Server::~Server() {
  acceptor_.request_stop();
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
  for (const Client& client : clients_) shutdown(client.socket.get(), SHUT_RDWR);
  clients_.clear();  // a query ends when its client is seen to have gone
}

void Server::Accept(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    sockaddr_storage address{};
    socklen_t size = sizeof(address);
    FileDescriptor socket(accept4(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size, SOCK_CLOEXEC));
    clients_.remove_if([](const Client& client) { return client.has_ended.load(); });
    if (!socket.valid()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));  // perhaps out of descriptors
      continue;
    }
    if (clients_.size() >= max_connections_) {
      RefuseConnection(socket.get(),
                       {ErrorCode::kTooManyConnections, "Too many connections; the limit is qe_max_connection"});
      continue;
    }
    Enable(socket, IPPROTO_TCP, TCP_NODELAY);
    Enable(socket, SOL_SOCKET, SO_KEEPALIVE);
    Client& client = clients_.emplace_back();
    client.socket = std::move(socket);
    client.thread = std::jthread([this, &client, name = NameOf(address, size)] {
      ServeConnection(client.socket.get(), name, services_);
      client.has_ended = true;
      shutdown(client.socket.get(), SHUT_RDWR);
    });
  }
}

}  // namespace trawl::fe::mysql
