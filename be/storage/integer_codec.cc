#include "be/storage/integer_codec.h"

#include <algorithm>

#include "core/base/memory.h"

namespace trawl::be {
namespace {

constexpr uint8_t kAreDifferences = 0x80;
// A packed number is read with one load of 8 bytes, of which up to 7 bits are its neighbour's.
constexpr unsigned kMaxPackedBits = 56;

// Arithmetic here wraps round, so that any 64 bits come back.
struct Frame {
  explicit Frame(std::span<const int64_t> values) {
    int64_t greatest = INT64_MIN;
    for (const int64_t value : values) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
    if (!values.empty()) bits = std::bit_width(static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least));
    if (bits > kMaxPackedBits) bits = 64;
  }

  int64_t least = INT64_MAX;
  unsigned bits = 0;
};

size_t PackedBytes(size_t count, unsigned bits) { return (count * bits + 7) / 8; }

void Pack(std::span<const int64_t> values, const Frame& frame, std::string& out) {
  AppendBytesOf(frame.least, out);
  const size_t start = out.size();
  const size_t size = PackedBytes(values.size(), frame.bits);
  out.resize(start + size + sizeof(uint64_t));
  char* target = &out[start];
  uint64_t word = 0;
  unsigned filled = 0;
  for (size_t i = 0; frame.bits > 0 && i < values.size(); ++i) {
    word |= (static_cast<uint64_t>(values[i]) - static_cast<uint64_t>(frame.least)) << filled;
    filled += frame.bits;
    std::memcpy(target, &word, sizeof(word));
    target += filled / 8;
    word = filled == 64 ? 0 : word >> (filled & ~7U);
    filled %= 8;
  }
  out.resize(start + size);
}

void Unpack(ByteReader& in, unsigned bits, std::span<int64_t> values) {
  if (bits > kMaxPackedBits && bits != 64) in.FailMalformed();
  const auto least = in.Read<uint64_t>();
  const std::string_view packed = in.Take(PackedBytes(values.size(), bits));
  if (bits == 0) return static_cast<void>(std::ranges::fill(values, static_cast<int64_t>(least)));
  const uint64_t mask = UINT64_MAX >> (64 - bits);
  const auto unpack = [&](size_t i, size_t bytes_to_load) {
    uint64_t word = 0;
    std::memcpy(&word, packed.data() + i * bits / 8, bytes_to_load);
    values[i] = static_cast<int64_t>(least + ((word >> (i * bits % 8)) & mask));
  };
  const size_t far_from_end = packed.size() < 8 ? 0 : (packed.size() - 8) * 8 / bits;
  for (size_t i = 0; i < far_from_end; ++i) unpack(i, 8);
  for (size_t i = far_from_end; i < values.size(); ++i) unpack(i, std::min<size_t>(8, packed.size() - i * bits / 8));
}

}  // namespace

void EncodeIntegers(std::span<const int64_t> values, std::string& out) {
  const Frame plain(values);
  Buffer<int64_t> differences(plain.bits > 1 ? values.size() - 1 : 0);
  for (size_t i = 0; i < differences.size(); ++i)
    differences[i] = static_cast<int64_t>(static_cast<uint64_t>(values[i + 1]) - static_cast<uint64_t>(values[i]));
  const Frame of_differences(differences);
  if (differences.empty() || of_differences.bits >= plain.bits)
    return Pack(values, plain, out += static_cast<char>(plain.bits));
  AppendBytesOf(values[0], out += static_cast<char>(kAreDifferences | of_differences.bits));
  Pack(differences, of_differences, out);
}

void DecodeIntegers(ByteReader& in, std::span<int64_t> values) {
  const auto form = in.Read<uint8_t>();
  if ((form & kAreDifferences) == 0) return Unpack(in, form, values);
  if (values.empty()) in.FailMalformed();
  auto sum = in.Read<uint64_t>();
  values[0] = 0;
  Unpack(in, form ^ kAreDifferences, values.subspan(1));
  for (int64_t& value : values) value = static_cast<int64_t>(sum += value);
}

}  // namespace trawl::be
