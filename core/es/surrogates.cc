#include "core/es/surrogates.h"

#include <charconv>
#include <string_view>

namespace trawl::es {
namespace {

constexpr size_t kEscapeLength = 6;

// 0xD8 for the first half of a surrogate pair, 0xDC for the second, and 0 for anything else.
unsigned SurrogateHalf(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < kEscapeLength || !text.starts_with("\\u")) return 0;
  std::from_chars(text.data() + 2, text.data() + kEscapeLength, unit, 16);
  return unit >= 0xD800 && unit < 0xE000 ? (unit >> 8) & 0xFC : 0;
}

}  // namespace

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

}  // namespace trawl::es
