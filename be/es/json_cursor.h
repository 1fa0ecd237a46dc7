#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>

namespace trawl::be {

// Small readers on top of simdjson's On-Demand values. They throw simdjson_error on malformed JSON.

namespace ondemand = simdjson::ondemand;

// The contents of a quoted JSON string, with U+FFFD for half of a surrogate pair.
std::string Unescape(std::string_view quoted);

// For the short keys of the server's own, which it never escapes. The input is padded by more than they are long.
inline bool HasKey(ondemand::field& member, std::string_view key) {
  const char* raw = member.key().raw();
  return std::memcmp(raw, key.data(), key.size()) == 0 && raw[key.size()] == '"';
}

// Both may return a view of `scratch`.
inline std::string_view KeyOf(ondemand::field& member, std::string& scratch) {
  const char* begin = member.key().raw();
  const char* end = begin;
  bool is_escaped = false;
  for (; *end != '"'; ++end) {
    if (*end != '\\') continue;
    is_escaped = true;
    ++end;
  }
  if (!is_escaped) return {begin, end};
  return scratch = Unescape({begin - 1, end + 1});
}

struct Token {
  std::string_view text;
  bool is_quoted;
};

inline Token TokenOf(ondemand::value& scalar, std::string& scratch) {
  std::string_view raw = scalar.raw_json_token();
  while (static_cast<unsigned char>(raw.back()) <= ' ') raw.remove_suffix(1);
  if (raw[0] != '"') return {raw, false};
  if (raw.find('\\') == std::string_view::npos) return {raw.substr(1, raw.size() - 2), true};
  return {scratch = Unescape(raw), true};
}

// The value as compact JSON text. It consumes the value.
std::string CompactText(ondemand::value& value);

}  // namespace trawl::be
