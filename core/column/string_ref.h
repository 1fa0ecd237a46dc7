#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "core/base/memory.h"

namespace trawl {

// A string in 16 bytes. Up to 12 bytes are held inline; a longer one is its first 4 bytes and a pointer to bytes
// that something else owns. Most comparisons so end without following a pointer.
class alignas(8) StringRef {
 public:
  static constexpr size_t kInlineBytes = 12;

  StringRef() = default;
  explicit StringRef(std::string_view text) : size_(static_cast<uint32_t>(text.size())) {
    const char* pointer = text.data();
    if (is_inline()) {
      CopyShort(pointer);
    } else {
      std::memcpy(bytes_.data(), pointer, kPrefixBytes);
      std::memcpy(&bytes_[kPrefixBytes], &pointer, sizeof(pointer));
    }
  }

  size_t size() const { return size_; }
  bool is_inline() const { return size_ <= kInlineBytes; }

  // May point into this object.
  std::string_view view() const& {
    const char* pointer = bytes_.data();
    if (!is_inline()) std::memcpy(&pointer, &bytes_[kPrefixBytes], sizeof(pointer));
    return {pointer, size_};
  }
  std::string_view view() const&& = delete;

  // The two halves of the object, which are all there is to an inline string.
  uint64_t word(size_t half) const {
    uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const char*>(this) + half * sizeof(word), sizeof(word));
    return word;
  }

  bool operator==(const StringRef& other) const {
    return word(0) == other.word(0) && (word(1) == other.word(1) || (!is_inline() && view() == other.view()));
  }
  std::strong_ordering operator<=>(const StringRef& other) const {
    return prefix() != other.prefix() ? prefix() <=> other.prefix() : view() <=> other.view();
  }

 private:
  static constexpr size_t kPrefixBytes = 4;

  uint32_t prefix() const { return __builtin_bswap32(static_cast<uint32_t>(word(0) >> 32)); }

  // Overlapping moves of a fixed size, as a call to memcpy would cost more than the copy.
  void CopyShort(const char* from) {
    if (size_ >= 4) {
      for (const uint32_t at : {0U, (size_ - 4) / 2, size_ - 4}) std::memcpy(&bytes_[at], from + at, 4);
    } else if (size_ > 0) {
      for (const uint32_t at : {0U, size_ / 2, size_ - 1}) bytes_[at] = from[at];
    }
  }

  uint32_t size_ = 0;
  std::array<char, kInlineBytes> bytes_{};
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
    return StringRef({copy, text.size()});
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
