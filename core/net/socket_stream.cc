#include "core/net/socket_stream.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "core/base/error.h"

namespace trawl {
namespace {

constexpr size_t kPieceBytes = size_t{64} << 10;

[[noreturn]] void FailOnFile(const PemFile& file, std::string_view setting) {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  Fail(ErrorCode::kOther, "cannot use {} as the {}: {}", file.path, setting,
       reason != nullptr ? reason : "it is unfit");
}

}  // namespace

std::unique_ptr<TlsAcceptor> TlsAcceptor::For(const Security& security) {
  if (!security.has_certificate()) return nullptr;
  auto acceptor = std::make_unique<TlsAcceptor>();
  acceptor->context_ = {SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  SSL_CTX* context = acceptor->context_.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });  // or it would prompt
  if (SSL_CTX_use_certificate_chain_file(context, security.certificate.path.c_str()) != 1)
    FailOnFile(security.certificate, "tls_certificate_file");
  if (SSL_CTX_use_PrivateKey_file(context, security.key.path.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1)
    FailOnFile(security.key, "tls_key_file, which must be the certificate's and have no passphrase");
  return acceptor;
}

std::string_view SocketStream::Read(size_t most, Clock::time_point deadline) {
  if (input_read_ == input_.size()) {
    input_read_ = 0;
    if (!(tls_ ? Decrypt(deadline) : Receive(deadline))) input_.clear();
  }
  const std::string_view taken = std::string_view(input_).substr(input_read_, most);
  input_read_ += taken.size();
  return taken;
}

bool SocketStream::Receive(Clock::time_point deadline) {
  while (true) {
    const auto patience = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    pollfd readable{socket_, POLLIN, 0};
    if (patience <= 0 || poll(&readable, 1, static_cast<int>(std::min<int64_t>(patience, INT32_MAX))) == 0)
      return false;
    std::array<char, kPieceBytes> bytes;
    const ssize_t received = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (received < 0 && (errno == EINTR || errno == EAGAIN)) continue;
    if (received > 0) input_.assign(bytes.data(), received);
    return received > 0;
  }
}

// OpenSSL works on buffers here, not on the socket, as the client's hello may have been read along with what came
// before.
void SocketStream::StartTls(const TlsAcceptor& acceptor) {
  tls_ = {SSL_new(acceptor.context_.get()), SSL_free};
  SSL_set_bio(tls_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(tls_.get());
  BIO_write(SSL_get_rbio(tls_.get()), &input_[input_read_], static_cast<int>(input_.size() - input_read_));
  input_read_ = input_.size();
}

bool SocketStream::Decrypt(Clock::time_point deadline) {
  while (true) {
    std::array<char, SSL3_RT_MAX_PLAIN_LENGTH> bytes;
    ERR_clear_error();
    const int size = SSL_read(tls_.get(), bytes.data(), bytes.size());
    const bool wants_more = SSL_get_error(tls_.get(), size) == SSL_ERROR_WANT_READ;
    SendEncrypted();
    if (size > 0) input_.assign(bytes.data(), size);
    if (!wants_more || !Receive(deadline)) return size > 0;
    BIO_write(SSL_get_rbio(tls_.get()), input_.data(), static_cast<int>(input_.size()));
  }
}

void SocketStream::Write(std::string_view bytes) {
  if (!tls_) return Send(bytes);
  for (size_t done = 0; done < bytes.size(); done += kPieceBytes) {
    if (SSL_write(tls_.get(), &bytes[done], static_cast<int>(std::min(kPieceBytes, bytes.size() - done))) <= 0)
      Fail(ErrorCode::kCancelled, "The client does not speak TLS, or has gone");
    SendEncrypted();
  }
}

void SocketStream::SendEncrypted() {
  BIO* output = SSL_get_wbio(tls_.get());
  char* bytes = nullptr;
  const size_t size = BIO_get_mem_data(output, &bytes);
  Send({bytes, size});
  (void)BIO_reset(output);
}

void SocketStream::Send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      Close();  // nothing may follow a piece that is missing
      Fail(ErrorCode::kCancelled, "The client has gone");
    }
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

void SocketStream::Close() const { shutdown(socket_, SHUT_RDWR); }

}  // namespace trawl
