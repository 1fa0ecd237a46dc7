#include "core/load/json_records.h"

#include "core/base/error.h"

namespace trawl::load {
namespace {

// The end of the element that begins `text`.
size_t EndOfElement(std::string_view text) {
  int64_t depth = 0;
  bool is_in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (is_in_string) {
      at += c == '\\' ? 1 : 0;
      is_in_string = c != '"';
    } else if (c == '"') {
      is_in_string = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']' ? --depth <= 0 : c == ',' && depth == 0) {
      return at + 1;
    }
  }
  return std::string_view::npos;
}

}  // namespace

std::optional<std::string_view> TakeJsonRecord(std::string_view& text, Syntax syntax, bool is_whole) {
  const bool is_array = syntax == Syntax::kJsonArray;
  const size_t begin = text.find_first_not_of(is_array ? " \t\r\n,[]" : " \t\r\n");
  if (begin == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(begin);
  const size_t size = is_array ? EndOfElement(rest) : rest.find('\n');
  if (size == std::string_view::npos && !is_whole) return std::nullopt;
  if (size == std::string_view::npos && is_array) Fail(ErrorCode::kBadValue, "The JSON ends inside an element");
  const std::string_view record = rest.substr(0, size);
  text = rest.substr(record.size());
  return record;
}

}  // namespace trawl::load
