#pragma once

#include "core/net/tcp_server.h"
#include "fe/mysql/authentication.h"

namespace trawl::fe::mysql {

// `services` and the policy's acceptor outlive the server.
TcpServer::Protocol Protocol(int max_connections, const TlsPolicy& tls, const Services& services);

}  // namespace trawl::fe::mysql
