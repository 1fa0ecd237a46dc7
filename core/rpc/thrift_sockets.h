#pragma once

#include <thrift/TProcessor.h>
#include <thrift/transport/TSSLSocket.h>
#include <thrift/transport/TServerTransport.h>

#include "core/net/security.h"

namespace trawl::rpc {

using ThriftSocket = std::shared_ptr<apache::thrift::transport::TSocket>;
using ThriftTransport = std::shared_ptr<apache::thrift::transport::TTransport>;

ThriftTransport Buffered(ThriftTransport socket);

// Connections between daemons, under TLS if the cluster uses that. Each begins with the caller's pass. Thread-safe.
class ThriftDialer {
 public:
  struct Connection {
    ThriftSocket socket;
    ThriftTransport transport;
  };

  explicit ThriftDialer(const Security& security);

  // The pass goes out with the first call.
  Connection Connect(const Address& address, int timeout_ms) const;

 private:
  const std::string pass_;
  const std::shared_ptr<apache::thrift::transport::TSSLSocketFactory> tls_;
};

std::shared_ptr<apache::thrift::transport::TServerTransport> ThriftListener(const Address& address,
                                                                            const Security& security);

// For one connection. It lets no call through unless the pass was right.
std::shared_ptr<apache::thrift::TProcessor> Guarded(std::shared_ptr<apache::thrift::TProcessor> processor,
                                                    const apache::thrift::TConnectionInfo& connection,
                                                    const Security& security);

}  // namespace trawl::rpc
