#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "core/net/socket_stream.h"

namespace trawl::fe::mysql {

// MySQL's framing over a blocking socket, buffered both ways. For one thread. The socket outlives it.
class PacketChannel {
 public:
  explicit PacketChannel(int socket) : stream_(socket) {}

  SocketStream& stream() { return stream_; }

  // Nothing if the client has closed the connection, or was silent for `timeout`. Fails on a packet past `max_bytes`.
  std::optional<std::string> Read(size_t max_bytes, std::chrono::seconds timeout);

  // Sends one packet, whose payload `write` appends to the string that it is given.
  template <typename Write>
  void Send(Write write) {
    const size_t start = output_.size();
    output_.append(kHeaderBytes, '\0');
    write(output_);
    Frame(start);
  }

  // These fail if the client has gone.
  void FlushIfFull() {
    if (output_.size() >= kFullBytes) Flush();
  }
  void Flush();

  // A place in the output, which can be gone back to until the next flush.
  struct Mark {
    size_t flushes;
    size_t bytes;
    uint8_t sequence;
  };
  Mark mark() const { return {flushes_, output_.size(), sequence_}; }
  bool RewindTo(const Mark& mark);

 private:
  static constexpr size_t kHeaderBytes = 4;
  static constexpr size_t kFullBytes = size_t{128} << 10;
  static constexpr size_t kMaxFrameBytes = 0xFFFFFF;

  bool ReadInto(std::string& out, size_t count, std::chrono::steady_clock::time_point deadline);
  void Frame(size_t start);

  SocketStream stream_;
  std::string output_;
  size_t flushes_ = 0;
  uint8_t sequence_ = 0;
};

}  // namespace trawl::fe::mysql
