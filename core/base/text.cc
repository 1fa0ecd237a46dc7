#include "core/base/text.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/base/utf8.h"

namespace trawl {
namespace {

char LowerChar(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
char UpperChar(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i <= b.size(); ++i) {
      const size_t replaced = diagonal + (LowerChar(from) == LowerChar(b[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

char Unescape(char c) {
  constexpr std::string_view kEscapes = "0bnrtZ";
  constexpr std::string_view kEscaped{"\0\b\n\r\t\x1A", kEscapes.size()};
  const size_t escape = kEscapes.find(c);
  return escape != std::string_view::npos ? kEscaped[escape] : c;
}

std::string ToLower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), LowerChar);
  return result;
}

std::string ToUpper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), UpperChar);
  return result;
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, LowerChar, LowerChar);
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

bool MatchesGlob(std::string_view pattern, std::string_view text) {
  const std::vector<std::string_view> parts = Split(pattern, "*");
  if (parts.size() == 1) return pattern == text;
  if (!text.starts_with(parts.front())) return false;
  text.remove_prefix(parts.front().size());
  for (size_t i = 1; i + 1 < parts.size(); ++i) {
    const size_t found = text.find(parts[i]);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + parts[i].size());
  }
  return text.ends_with(parts.back());
}

std::string Abbreviate(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return std::string(text);
  while (max_bytes > 0 && IsUtf8Continuation(text[max_bytes])) --max_bytes;
  return std::string(text.substr(0, max_bytes)) + "...";
}

std::string UrlEncode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool is_plain = IsLetter(c) || IsDigit(c) || std::string_view("-._~").find(c) != std::string_view::npos;
    encoded += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return encoded;
}

std::string Printable(std::string text) {
  if (!IsValidUtf8(text))
    std::ranges::replace_if(
        text,
        [](char byte) {
          return !IsAscii({&byte, 1});
        },
        '?');
  return text;
}

std::string QuoteIdentifier(std::string_view name) { return fmt::format("`{}`", fmt::join(Split(name, "`"), "``")); }

std::string QuoteString(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == quote || c == '\\' || c == '\n') quoted += '\\';
    quoted += c == '\n' ? 'n' : c;
  }
  return quoted + quote;
}

void RequireUtf8(std::string_view text) {
  if (!IsAscii(text) && !IsValidUtf8(text)) Fail(ErrorCode::kBadValue, "A string is not UTF-8 text");
}

void AppendJsonString(std::string_view text, std::string& out) {
  constexpr std::string_view kNamed = "\"\\\b\f\n\r\t";
  constexpr std::string_view kNames = "\"\\bfnrt";
  const auto is_plain = [](char c) { return static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\'; };
  RequireUtf8(text);
  const size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
  (out += '"') += text.substr(0, plain);
  for (const char c : text.substr(plain)) {
    if (is_plain(c)) {
      out += c;
    } else if (const size_t named = kNamed.find(c); named != std::string_view::npos) {
      out += {'\\', kNames[named]};
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(c));
    }
  }
  out += '"';
}

std::string SuggestNearest(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr size_t kLongestName = 256;
  if (name.size() > kLongestName) return "";
  const std::string* nearest = nullptr;
  size_t best = std::min(name.size(), 3 + name.size() / 6);
  for (const std::string& candidate : candidates) {
    if (const size_t distance = EditDistance(name, candidate); distance < best) {
      best = distance;
      nearest = &candidate;
    }
  }
  return nearest != nullptr ? fmt::format("; did you mean '{}'?", *nearest) : "";
}

}  // namespace trawl
