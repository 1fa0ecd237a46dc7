#include "core/net/security.h"

#include <absl/strings/escaping.h>

#include "core/base/error.h"
#include "core/base/secrets.h"

namespace trawl {
namespace {

constexpr size_t kLeastTokenBytes = 16;

PemFile ReadPem(const std::string& path, std::string_view setting) {
  if (path.empty()) return {};
  PemFile file{path, ReadNamedFile(path, setting)};
  if (file.text.find("-----BEGIN ") == std::string::npos)
    Fail(ErrorCode::kOther, "{}, the {}, is not PEM text", path, setting);
  return file;
}

}  // namespace

std::vector<Setting> SecurityOptions::AddedTo(std::vector<Setting> others) {
  others.push_back({"cluster_token_file", &token_file, "Holds a secret that all daemons of the cluster share"});
  others.push_back(
      {"tls_certificate_file", &certificate_file, "This daemon's certificate and its chain, as PEM; turns TLS on"});
  others.push_back({"tls_key_file", &key_file, "The certificate's private key, as PEM"});
  others.push_back(
      {"cluster_ca_file", &authority_file, "Who has signed the daemons' certificates; turns TLS on between them"});
  return others;
}

Security SecurityOptions::Open(const std::string& host) const {
  if (token_file.empty() && !IsLoopback(host)) {
    Fail(ErrorCode::kOther,
         "to listen on {}, it needs a cluster_token_file. Make one with `openssl rand -hex 32`, and give every daemon "
         "a copy",
         host);
  }
  const std::string token = token_file.empty() ? "" : ReadSecretFile(token_file, "cluster_token_file");
  if (!token_file.empty() && token.size() < kLeastTokenBytes)
    Fail(ErrorCode::kOther, "the token in {} must have at least {} characters", token_file, kLeastTokenBytes);
  if (certificate_file.empty() != key_file.empty() || (certificate_file.empty() && !authority_file.empty()))
    Fail(ErrorCode::kOther, "TLS needs both tls_certificate_file and tls_key_file");
  return {absl::BytesToHexString(Sha256(token)), ReadPem(certificate_file, "tls_certificate_file"),
          ReadPem(key_file, "tls_key_file"), ReadPem(authority_file, "cluster_ca_file")};
}

}  // namespace trawl
