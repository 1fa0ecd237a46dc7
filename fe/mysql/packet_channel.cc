#include "fe/mysql/packet_channel.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "core/base/bytes.h"

namespace trawl::fe::mysql {

using Clock = std::chrono::steady_clock;

bool PacketChannel::ReadInto(std::string& out, size_t count, Clock::time_point deadline) {
  while (count > 0) {
    const std::string_view bytes = stream_.Read(count, deadline);
    if (bytes.empty()) return false;
    out += bytes;
    count -= bytes.size();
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
  stream_.Write(output_);
  output_.clear();
}

bool PacketChannel::RewindTo(const Mark& mark) {
  if (mark.flushes != flushes_) return false;
  output_.resize(mark.bytes);
  sequence_ = mark.sequence;
  return true;
}

}  // namespace trawl::fe::mysql
