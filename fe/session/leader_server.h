#pragma once

#include "fe/session/services.h"

namespace trawl::fe {

// Runs what followers forward, each call on a thread of its own, until destroyed. What it is given outlives it.
class LeaderServer {
 public:
  // Fails if it cannot listen.
  LeaderServer(const Address& address, const Security& security, const Services& services);
  // Stops the statements that are running.
  ~LeaderServer();

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace trawl::fe
