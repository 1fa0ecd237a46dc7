#include "core/rpc/thrift_sockets.h"

#include <openssl/ssl.h>
#include <thrift/TApplicationException.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSSLServerSocket.h>

#include "core/base/secrets.h"

namespace trawl::rpc {
namespace {

namespace thrift = apache::thrift;
using thrift::transport::TSSLSocketFactory;

// Thrift's own 512 would send a task in several pieces.
constexpr uint32_t kBufferBytes = 32 << 10;
constexpr int kPassTimeoutMs = 10'000;

struct TlsSockets final : TSSLSocketFactory {
  TlsSockets() {
    setManualOpenSSLInitialization(true);  // or the last factory would take OpenSSL down with it
    SSL_CTX_set_min_proto_version(ctx_->get(), TLS1_2_VERSION);
    SSL_CTX_set_num_tickets(ctx_->get(), 0);     // callers take a readable socket for a reply
    SSL_CTX_set_quiet_shutdown(ctx_->get(), 1);  // closing must not wait for a peer that hangs
  }
};

std::shared_ptr<TSSLSocketFactory> ClientSockets(const Security& security) {
  if (!security.encrypts_internally()) return nullptr;
  const auto sockets = std::make_shared<TlsSockets>();
  sockets->loadTrustedCertificates(security.authority.path.c_str());
  sockets->authenticate(true);
  sockets->access(std::make_shared<thrift::transport::DefaultClientAccessManager>());
  return sockets;
}

class Guard final : public thrift::TProcessor {
 public:
  using Protocol = std::shared_ptr<thrift::protocol::TProtocol>;

  Guard(std::shared_ptr<TProcessor> processor, ThriftSocket socket, std::string pass)
      : processor_(std::move(processor)), socket_(std::move(socket)), pass_(std::move(pass)) {}

  bool process(Protocol in, Protocol out, void* context) override {
    if (!is_admitted_) is_admitted_ = Admit(*in->getTransport(), *out);
    return is_admitted_ && processor_->process(in, out, context);
  }

 private:
  bool Admit(thrift::transport::TTransport& in, thrift::protocol::TProtocol& out) const {
    std::string shown(pass_.size(), '\0');
    socket_->setRecvTimeout(kPassTimeoutMs);
    in.readAll(reinterpret_cast<uint8_t*>(shown.data()), shown.size());
    socket_->setRecvTimeout(0);
    if (IsSameSecret(shown, pass_)) return true;
    out.writeMessageBegin("", thrift::protocol::T_EXCEPTION, 0);
    thrift::TApplicationException(std::string(kWrongTokenText)).write(&out);
    out.writeMessageEnd();
    out.getTransport()->flush();
    return false;
  }

  const std::shared_ptr<TProcessor> processor_;
  const ThriftSocket socket_;
  const std::string pass_;
  bool is_admitted_ = false;
};

}  // namespace

ThriftTransport Buffered(ThriftTransport socket) {
  return std::make_shared<thrift::transport::TBufferedTransport>(std::move(socket), kBufferBytes);
}

ThriftDialer::ThriftDialer(const Security& security) : pass_(security.pass), tls_(ClientSockets(security)) {}

ThriftDialer::Connection ThriftDialer::Connect(const Address& address, int timeout_ms) const {
  const ThriftSocket socket = tls_ ? tls_->createSocket(address.host, address.port)
                                   : std::make_shared<thrift::transport::TSocket>(address.host, address.port);
  socket->setConnTimeout(timeout_ms);
  socket->open();
  const ThriftTransport transport = Buffered(socket);
  transport->write(reinterpret_cast<const uint8_t*>(pass_.data()), pass_.size());
  return {socket, transport};
}

std::shared_ptr<thrift::transport::TServerTransport> ThriftListener(const Address& address, const Security& security) {
  if (!security.encrypts_internally())
    return std::make_shared<thrift::transport::TServerSocket>(address.host, address.port);
  const auto sockets = std::make_shared<TlsSockets>();
  sockets->loadCertificate(security.certificate.path.c_str());
  sockets->loadPrivateKey(security.key.path.c_str());
  return std::make_shared<thrift::transport::TSSLServerSocket>(address.host, address.port, sockets);
}

std::shared_ptr<thrift::TProcessor> Guarded(std::shared_ptr<thrift::TProcessor> processor,
                                            const thrift::TConnectionInfo& connection, const Security& security) {
  return std::make_shared<Guard>(
      std::move(processor), std::dynamic_pointer_cast<thrift::transport::TSocket>(connection.transport), security.pass);
}

}  // namespace trawl::rpc
