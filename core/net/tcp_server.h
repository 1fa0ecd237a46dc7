#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <thread>

#include "core/base/address.h"
#include "core/base/file_descriptor.h"

namespace trawl {

// Accepts clients, each on a thread of its own, until destroyed.
class TcpServer {
 public:
  struct Protocol {
    std::string port_setting;  // for messages
    size_t max_connections;
    // Speaks with one client until it leaves, or the socket is shut down.
    std::function<void(int socket, const Address& client)> serve;
    std::string refusal;  // what a client past the limit is sent
  };

  // Fails if it cannot listen.
  TcpServer(const Address& address, Protocol protocol);
  TcpServer(const TcpServer&) = delete;
  TcpServer& operator=(const TcpServer&) = delete;
  // Cuts all clients off, and waits for their threads.
  ~TcpServer();

 private:
  struct Client {
    FileDescriptor socket;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void Accept(const std::stop_token& stop);
  void Serve(Client& client, const Address& name) const;

  const Protocol protocol_;
  const FileDescriptor listener_;
  std::list<Client> clients_;  // acceptor_'s while that runs
  std::jthread acceptor_;
};

}  // namespace trawl
