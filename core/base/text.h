#pragma once

#include <fmt/format.h>

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trawl {

// Case and white space are ASCII's here: these serve keywords, names and protocols.
inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// What MySQL reads a backslash and then this character as.
char Unescape(char c);

std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);
bool EqualsIgnoringCase(std::string_view a, std::string_view b);
std::string_view Trim(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, std::string_view separator);

// Whether `text` matches a pattern in which `*` stands for any run of characters.
bool MatchesGlob(std::string_view pattern, std::string_view text);

// Nothing unless all of `text` is an integer that fits.
template <typename T>
std::optional<T> ParseInteger(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

template <typename Range, typename Format>
std::string JoinWith(const Range& items, std::string_view separator, Format format) {
  std::string joined;
  std::string_view gap;
  for (const auto& item : items) {
    joined.append(gap).append(format(item));
    gap = separator;
  }
  return joined;
}

// The start of a value that may be long, for a message.
std::string Abbreviate(std::string_view text, size_t max_bytes = 80);

// The text itself if it is UTF-8, and otherwise with a ? for each byte beyond ASCII.
std::string Printable(std::string text);

// Percent-encodes all but letters, digits and "-._~".
std::string UrlEncode(std::string_view text);
std::string QuoteIdentifier(std::string_view name);
std::string QuoteString(std::string_view text, char quote = '\'');
// " COMMENT 'text'", or nothing for no text.
inline std::string CommentSql(std::string_view text) { return text.empty() ? "" : " COMMENT " + QuoteString(text); }
void RequireUtf8(std::string_view text);
// Fails unless it is UTF-8.
void AppendJsonString(std::string_view text, std::string& out);

// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing when none is near.
std::string SuggestNearest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace trawl
