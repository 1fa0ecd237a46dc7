#pragma once

#include <memory>

#include "core/net/security.h"

namespace grpc {
class ChannelCredentials;
class ClientContext;
class Server;
class ServerBuilder;
class ServerContext;
}  // namespace grpc

namespace trawl {

std::shared_ptr<grpc::ChannelCredentials> ClientCredentials(const Security& security, bool uses_tls);

// Starts the builder's services on that port. Fails if it cannot listen, naming the port's `setting`.
std::unique_ptr<grpc::Server> StartServer(grpc::ServerBuilder& builder, const Address& address,
                                          std::string_view setting, const Security& security);

// Each call between daemons does the first, and each handler the second, which fails for a stranger.
void ShowPass(const Security& security, grpc::ClientContext& call);
void RequirePass(const Security& security, const grpc::ServerContext& call);

}  // namespace trawl
