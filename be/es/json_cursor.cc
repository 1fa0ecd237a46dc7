#include "be/es/json_cursor.h"

#include <charconv>

#include "core/expr/json_text.h"

namespace trawl::be {
namespace {

constexpr size_t kEscapeLength = 6;

// 0xD8 for the first half of a surrogate pair, 0xDC for the second, and 0 for anything else.
unsigned SurrogateHalf(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < kEscapeLength || !text.starts_with("\\u")) return 0;
  std::from_chars(text.data() + 2, text.data() + kEscapeLength, unit, 16);
  return unit >= 0xD800 && unit < 0xE000 ? (unit >> 8) & 0xFC : 0;
}

void ReplaceLoneSurrogates(std::string& json) {
  for (size_t at = json.find('\\'); at < json.size(); at = json.find('\\', at + 2)) {
    const std::string_view rest = std::string_view(json).substr(at);
    if (SurrogateHalf(rest) == 0xD8 && SurrogateHalf(rest.substr(kEscapeLength)) == 0xDC) {
      at += kEscapeLength;
    } else if (SurrogateHalf(rest) != 0) {
      json.replace(at, kEscapeLength, "\\ufffd");
    }
  }
}

}  // namespace

std::string Unescape(std::string_view quoted) {
  std::string repaired(quoted);
  ReplaceLoneSurrogates(repaired);
  return UnquoteJson(repaired).value();
}

std::string CompactText(ondemand::value& value) {
  const std::string_view raw = simdjson::to_json_string(value);
  std::string compact(raw.size() + simdjson::SIMDJSON_PADDING, '\0');
  size_t size = 0;
  if (const simdjson::error_code error = simdjson::minify(raw.data(), raw.size(), compact.data(), size)) {
    throw simdjson::simdjson_error(error);
  }
  compact.resize(size);
  ReplaceLoneSurrogates(compact);
  return compact;
}

}  // namespace trawl::be
