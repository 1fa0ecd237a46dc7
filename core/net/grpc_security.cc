#include "core/net/grpc_security.h"

#include <grpcpp/grpcpp.h>

#include "core/base/error.h"
#include "core/base/secrets.h"

namespace trawl {
namespace {

constexpr const char* kPassKey = "trawl-pass";

}  // namespace

std::shared_ptr<grpc::ChannelCredentials> ClientCredentials(const Security& security, bool uses_tls) {
  if (!uses_tls) return grpc::InsecureChannelCredentials();
  return grpc::SslCredentials({security.authority.text, security.key.text, security.certificate.text});
}

std::unique_ptr<grpc::Server> StartServer(grpc::ServerBuilder& builder, const Address& address,
                                          std::string_view setting, const Security& security) {
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs = {{security.key.text, security.certificate.text}};
  builder.AddListeningPort(address.ToString(), security.encrypts_internally() ? grpc::SslServerCredentials(tls)
                                                                              : grpc::InsecureServerCredentials());
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.SetMaxReceiveMessageSize(INT32_MAX);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) Fail(ErrorCode::kOther, "cannot listen on {}; set another {}", address.ToString(), setting);
  return server;
}

void ShowPass(const Security& security, grpc::ClientContext& call) { call.AddMetadata(kPassKey, security.pass); }

void RequirePass(const Security& security, const grpc::ServerContext& call) {
  const auto shown = call.client_metadata().find(kPassKey);
  if (shown == call.client_metadata().end() ||
      !IsSameSecret({shown->second.data(), shown->second.size()}, security.pass))
    Fail(ErrorCode::kAccessDenied, "Access denied: {}", kWrongTokenText);
}

}  // namespace trawl
