#include "fe/mysql/authentication.h"

#include <algorithm>
#include <random>

#include "core/base/secrets.h"

namespace trawl::fe::mysql {
namespace {

constexpr size_t kMaxLoginBytes = size_t{64} << 10;
constexpr std::chrono::seconds kLoginTimeout{10};

// Printable, as some clients take it for a string.
std::string NewNonce() {
  std::random_device random;
  std::string nonce(20, '\0');
  for (char& c : nonce) c = static_cast<char>('0' + random() % 75);
  return nonce;
}

// The token is the password's hash, masked by one of the nonce and the stored hash of that hash.
bool Proves(const Login& login, const std::string& nonce, const Password& password) {
  const bool is_native = login.plugin == kNativePlugin;
  std::string hash = is_native ? Sha1(nonce + password.sha1_twice) : Sha256(password.sha256_twice + nonce);
  if (hash.size() != login.token.size()) return false;
  std::ranges::transform(hash, login.token, hash.begin(), std::bit_xor<char>());
  return is_native ? IsSameSecret(Sha1(hash), password.sha1_twice) : IsSameSecret(Sha256(hash), password.sha256_twice);
}

bool HasToken(const Login& login) { return !login.token.empty() && login.token != std::string_view("\0", 1); }

}  // namespace

std::optional<Authentication::Outcome> Authentication::Greet(uint32_t connection_id, const TlsPolicy& tls) {
  nonce_ = NewNonce();
  channel_.Send([&](std::string& out) {
    WriteGreeting(connection_id, ServerVersionText(), nonce_, tls.acceptor != nullptr, out);
  });
  channel_.Flush();
  std::optional<std::string> packet = channel_.Read(kMaxLoginBytes, kLoginTimeout);
  if (!packet) return std::nullopt;
  if (AsksForTls(*packet)) {
    if (tls.acceptor == nullptr)
      Fail(ErrorCode::kBadHandshake, "Bad handshake: this server has no tls_certificate_file");
    channel_.stream().StartTls(*tls.acceptor);
    packet = Read();
  } else if (tls.is_required) {
    Fail(ErrorCode::kTlsRequired,
         "This server takes only connections that use TLS, as require_secure_transport is set");
  }
  return Check(ReadLogin(*packet));
}

std::string Authentication::Read() {
  std::optional<std::string> packet = channel_.Read(kMaxLoginBytes, kLoginTimeout);
  if (!packet) Fail(ErrorCode::kBadHandshake, "Bad handshake: the client did not go on");
  return std::move(*packet);
}

void Authentication::AskAgain(Login& login) {
  if (login.plugin != kNativePlugin) login.plugin = kSha2Plugin;
  channel_.Send([&](std::string& out) {
    out.append(1, '\xFE').append(login.plugin).append(1, '\0').append(nonce_).append(1, '\0');
  });
  channel_.Flush();
  login.token = Read();
}

Authentication::Outcome Authentication::Check(Login login) {
  // A client that prefers another plugin than the one announced may send no token, and wait to be asked.
  if (login.plugin != kSha2Plugin && (login.plugin != kNativePlugin || !HasToken(login))) AskAgain(login);
  LoginAttempt attempt{login.user, client_host_, IsLoopback(client_host_)};
  if (HasToken(login)) attempt.proves = std::bind_front(Proves, login, nonce_);
  SessionState session = LogIn(attempt, services_);
  if (HasToken(login) && login.plugin == kSha2Plugin)
    channel_.Send([](std::string& out) { out += "\x01\x03"; });  // the token sufficed
  return {std::move(login), std::move(session)};
}

}  // namespace trawl::fe::mysql
