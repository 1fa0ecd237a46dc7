#pragma once

#include <functional>
#include <memory>

#include "be/exchange/output_stream.h"
#include "core/base/address.h"

namespace trawl::be {

// Serves output streams over gRPC.
class ExchangeServer {
 public:
  // Fails if there is no such stream.
  using StreamFinder =
      std::function<std::shared_ptr<OutputStream>(const std::string& query_id, int fragment, int stream)>;

  // Fails if it cannot listen.
  ExchangeServer(const Address& address, StreamFinder find_stream);
  // Abort all queries first.
  ~ExchangeServer();

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace trawl::be
