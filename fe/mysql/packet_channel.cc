#include "fe/mysql/packet_channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "core/base/bytes.h"

namespace trawl::fe::mysql {

using Clock = std::chrono::steady_clock;

bool PacketChannel::ReadInto(std::string& out, size_t count, Clock::time_point deadline) {
  while (count > 0) {
    if (input_read_ == input_.size()) {
      const auto patience = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
      pollfd readable{socket_, POLLIN, 0};
      std::array<char, 65536> bytes;
      if (poll(&readable, 1, static_cast<int>(std::clamp<int64_t>(patience, 0, INT32_MAX))) == 0) return false;
      const ssize_t received = recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
      if (received < 0 && (errno == EINTR || errno == EAGAIN)) continue;
      if (received <= 0) return false;
      input_.assign(bytes.data(), received);
      input_read_ = 0;
    }
    const size_t taken = std::min(count, input_.size() - input_read_);
    out.append(input_, std::exchange(input_read_, input_read_ + taken), taken);
    count -= taken;
  }
  return true;
}

std::optional<std::string> PacketChannel::Read(size_t max_bytes, std::chrono::seconds timeout) {
  const Clock::time_point deadline = Clock::now() + timeout;
  std::string payload;
  for (size_t size = kMaxFrameBytes; size == kMaxFrameBytes;) {
    std::string header;
    if (!ReadInto(header, kHeaderBytes, deadline)) return std::nullopt;
    size = ByteReader(header, "packet").Read<uint32_t>() & kMaxFrameBytes;
    sequence_ = static_cast<uint8_t>(header[3] + 1);
    if (payload.size() + size > max_bytes)
      Fail(ErrorCode::kPacketTooLarge, "Got a packet bigger than {} bytes, the max_allowed_packet", max_bytes);
    if (!ReadInto(payload, size, deadline)) return std::nullopt;
  }
  return payload;
}

// A long payload is cut into full frames and then a shorter one, which may be empty.
void PacketChannel::Frame(size_t start) {
  while (true) {
    const size_t size = std::min(output_.size() - start - kHeaderBytes, kMaxFrameBytes);
    const auto header = static_cast<uint32_t>(size | (size_t{sequence_++} << 24));
    std::memcpy(&output_[start], &header, kHeaderBytes);
    if (size < kMaxFrameBytes) return;
    start += kHeaderBytes + size;
    output_.insert(start, kHeaderBytes, '\0');
  }
}

void PacketChannel::Flush() {
  ++flushes_;
  for (std::string_view rest = output_; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) Fail(ErrorCode::kCancelled, "The client has gone");
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  output_.clear();
}

void PacketChannel::Close() const { shutdown(socket_, SHUT_RDWR); }

bool PacketChannel::RewindTo(const Mark& mark) {
  if (mark.flushes != flushes_) return false;
  output_.resize(mark.bytes);
  sequence_ = mark.sequence;
  return true;
}

}  // namespace trawl::fe::mysql
