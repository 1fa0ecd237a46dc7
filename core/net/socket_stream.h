#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "core/net/security.h"

struct ssl_ctx_st;
struct ssl_st;

namespace trawl {

// The server's side of TLS, with the daemon's certificate. Thread-safe.
class TlsAcceptor {
 public:
  // Null if there is no certificate. Fails if it or its key is unfit.
  static std::unique_ptr<TlsAcceptor> For(const Security& security);

 private:
  friend class SocketStream;

  std::shared_ptr<ssl_ctx_st> context_;
};

// A client's bytes, in the clear or under TLS, read through a buffer. For one thread. The socket outlives it.
class SocketStream {
 public:
  using Clock = std::chrono::steady_clock;

  explicit SocketStream(int socket) : socket_(socket) {}

  // Up to so many bytes, valid until the next call. None if the client has closed, or the deadline has passed.
  std::string_view Read(size_t most, Clock::time_point deadline);
  // Fails if the client has gone.
  void Write(std::string_view bytes);

  // All that has not been read or written yet goes under TLS. The next `Read` shakes hands.
  void StartTls(const TlsAcceptor& acceptor);

  // Nothing more can be sent or read.
  void Close() const;

 private:
  // These two replace input_.
  bool Receive(Clock::time_point deadline);
  bool Decrypt(Clock::time_point deadline);
  void Send(std::string_view bytes) const;
  void SendEncrypted();

  const int socket_;
  std::shared_ptr<ssl_st> tls_;
  std::string input_;
  size_t input_read_ = 0;
};

}  // namespace trawl
