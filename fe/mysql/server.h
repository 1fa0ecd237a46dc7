#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "core/base/address.h"
#include "core/base/file_descriptor.h"
#include "fe/session/services.h"

namespace trawl::fe::mysql {

// Accepts MySQL clients, each on a thread of its own, until destroyed. `services` outlives it.
class Server {
 public:
  // Fails if it cannot listen.
  Server(const Address& address, int max_connections, const Services& services);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  // Stops running queries, and waits for their connections to end.
  ~Server();

 private:
  struct Client {
    FileDescriptor socket;
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  void Accept(const std::stop_token& stop);

  const size_t max_connections_;
  const Services& services_;
  const FileDescriptor listener_;
  std::list<Client> clients_;  // acceptor_'s while that runs
  std::jthread acceptor_;
};

}  // namespace trawl::fe::mysql
