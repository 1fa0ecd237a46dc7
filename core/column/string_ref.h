#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/base/memory.h"

namespace trawl {

// A string in 16 bytes. Up to 12 bytes are held inline; a longer one is its first 4 bytes and a pointer to bytes
// that something else owns. Most comparisons so end without following a pointer.
class StringRef {
 public:
  static constexpr size_t kInlineBytes = 12;

  StringRef() = default;
  // The words are put together in registers: bytes stored one way and loaded another would stall the processor.
  explicit StringRef(std::string_view text) {
    const char* bytes = text.data();
    const size_t size = text.size();
    words_[0] = size | (size >= 4 ? Load<uint32_t>(bytes) : LoadUnderFour(bytes, size)) << 32;
    if (size > kInlineBytes) {
      words_[1] = std::bit_cast<uint64_t>(bytes);
    } else if (size >= 8) {
      words_[1] = Load<uint64_t>(bytes + size - 8) >> (8 * (kInlineBytes - size));
    } else if (size > 4) {
      words_[1] = Load<uint32_t>(bytes + size - 4) >> (8 * (8 - size));
    }
  }

  size_t size() const { return static_cast<uint32_t>(words_[0]); }
  bool is_inline() const { return size() <= kInlineBytes; }

  // May point into this object.
  std::string_view view() const& {
    return {is_inline() ? reinterpret_cast<const char*>(this) + 4 : std::bit_cast<const char*>(words_[1]), size()};
  }
  std::string_view view() const&& = delete;

  // The same long string, whose bytes have been copied there.
  StringRef MovedTo(const char* bytes) const {
    StringRef moved = *this;
    moved.words_[1] = std::bit_cast<uint64_t>(bytes);
    return moved;
  }

  // The two halves of the object, which are all there is to an inline string.
  uint64_t word(size_t half) const { return words_[half]; }

  bool operator==(const StringRef& other) const {
    return word(0) == other.word(0) && (word(1) == other.word(1) || (!is_inline() && view() == other.view()));
  }
  std::strong_ordering operator<=>(const StringRef& other) const {
    return prefix() != other.prefix() ? prefix() <=> other.prefix() : view() <=> other.view();
  }

 private:
  template <typename T>
  static uint64_t Load(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof(T));
    return value;
  }

  static uint64_t LoadUnderFour(const char* bytes, size_t size) {
    const auto at = [&](size_t i) { return Load<uint8_t>(bytes + i) << (8 * i); };
    return size == 0 ? 0 : at(0) | at(size / 2) | at(size - 1);
  }

  uint32_t prefix() const { return __builtin_bswap32(static_cast<uint32_t>(word(0) >> 32)); }

  std::array<uint64_t, 2> words_{};
};

// Owns the bytes of long strings, in chunks that never move.
class StringHeap {
 public:
  StringRef Copy(std::string_view text) {
    if (text.size() <= StringRef::kInlineBytes) return StringRef(text);
    if (text.size() > free_) AddChunk(text.size());
    char* copy = chunks_.back().data() + chunks_.back().size() - free_;
    std::memcpy(copy, text.data(), text.size());
    free_ -= text.size();
    bytes_ += text.size();
    return StringRef(text).MovedTo(copy);
  }

  size_t bytes() const { return bytes_; }

 private:
  void AddChunk(size_t at_least) {
    free_ = std::max(at_least, std::clamp<size_t>(bytes_, 256, size_t{256} << 10));
    chunks_.emplace_back(free_);
  }

  std::vector<Allocation> chunks_;
  size_t free_ = 0;  // at the end of the last chunk
  size_t bytes_ = 0;
};

}  // namespace trawl
