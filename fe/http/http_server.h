#pragma once

#include <memory>

#include "core/base/address.h"
#include "fe/session/services.h"

namespace trawl::fe {

// Serves the frontend's HTTP port until destroyed. `services` outlives it.
class HttpServer {
 public:
  // Fails if it cannot listen.
  HttpServer(const Address& address, const Services& services);
  ~HttpServer();

 private:
  class Listener;

  std::unique_ptr<Listener> listener_;
};

}  // namespace trawl::fe
