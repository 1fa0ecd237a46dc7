#pragma once

#include <bit>
#include <cstdint>

#include "core/column/batch.h"

namespace trawl {

// One-to-one, so that equal hashes of a lone 8-byte key mean equal keys.
inline uint64_t MixBits(uint64_t bits) {
  constexpr uint64_t kOdd = 0xD6E8FEB86659FD93;
  bits = (bits ^ (bits >> 32)) * kOdd;
  bits = (bits ^ (bits >> 32)) * kOdd;
  return bits ^ (bits >> 32);
}

inline uint64_t CombineHashes(uint64_t seed, uint64_t hash) { return MixBits(seed + 0x9E3779B97F4A7C15) ^ hash; }

uint64_t HashBytes(std::string_view bytes);

inline uint64_t HashValue(uint8_t value) { return MixBits(value); }
inline uint64_t HashValue(int64_t value) { return MixBits(value); }
inline uint64_t HashValue(Int128 value) { return CombineHashes(value >> 64, MixBits(static_cast<uint64_t>(value))); }
inline uint64_t HashValue(double value) { return MixBits(std::bit_cast<uint64_t>(value + 0.0)); }  // -0 is 0
inline uint64_t HashValue(const StringRef& value) {
  return value.is_inline() ? CombineHashes(value.word(1), MixBits(value.word(0))) : HashBytes(value.view());
}

inline constexpr uint64_t kNullHash = 0xA0761D6478BD642F;

// A hash of each row's first `key_count` columns, the same in every process and release. Its users take different
// bits: buckets and the shuffle the high 32, and hash tables the lowest.
Buffer<uint64_t> HashRows(const Batch& batch, size_t key_count);

// Which of so many buckets or streams a hash belongs to.
inline RowIndex ShareOf(uint64_t hash, size_t shares) { return ((hash >> 32) * shares) >> 32; }

}  // namespace trawl
