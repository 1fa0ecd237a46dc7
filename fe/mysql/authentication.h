#pragma once

#include "fe/mysql/messages.h"
#include "fe/mysql/packet_channel.h"
#include "fe/session/login.h"

namespace trawl::fe::mysql {

struct TlsPolicy {
  const TlsAcceptor* acceptor;  // null if there is no certificate
  bool is_required;
};

// The exchanges by which a client of one connection proves who it is. What it is given outlives it.
class Authentication {
 public:
  struct Outcome {
    Login login;
    SessionState session;
  };

  Authentication(PacketChannel& channel, std::string client_host, const Services& services)
      : channel_(channel), client_host_(std::move(client_host)), services_(services) {}

  // Each fails if the client is refused, and otherwise leaves only the OK to be sent. Nothing if it leaves after the
  // greeting.
  std::optional<Outcome> Greet(uint32_t connection_id, const TlsPolicy& tls);
  Outcome Check(Login login);

 private:
  std::string Read();
  void AskAgain(Login& login);

  PacketChannel& channel_;
  const std::string client_host_;
  const Services& services_;
  std::string nonce_;  // for as long as the connection lasts, as a change of user answers it too
};

}  // namespace trawl::fe::mysql
