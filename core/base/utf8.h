#pragma once

#include <algorithm>
#include <string_view>

namespace trawl {

inline bool IsUtf8Continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

inline bool IsAscii(std::string_view text) {
  unsigned char seen = 0;
  for (const char byte : text) seen |= static_cast<unsigned char>(byte);
  return seen < 0x80;
}

inline size_t CountCharacters(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, IsUtf8Continuation));
}

// The byte offset of the character at `position`, or the size of `text` if it has no more than that many.
inline size_t CharacterOffset(std::string_view text, size_t position) {
  size_t offset = 0;
  for (; position > 0 && offset < text.size(); --position) {
    do {
      ++offset;
    } while (offset < text.size() && IsUtf8Continuation(text[offset]));
  }
  return offset;
}

// The length of the text as Java, and so a search server, counts it.
inline size_t CountUtf16Units(std::string_view text) {
  const auto starts_pair = [](char byte) { return static_cast<unsigned char>(byte) >= 0xF0; };
  return CountCharacters(text) + static_cast<size_t>(std::ranges::count_if(text, starts_pair));
}

bool IsValidUtf8(std::string_view text);

}  // namespace trawl
