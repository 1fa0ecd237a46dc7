#include "be/es/json_cursor.h"

#include "core/es/surrogates.h"
#include "core/expr/json_text.h"

namespace trawl::be {

std::string Unescape(std::string_view quoted) {
  std::string repaired(quoted);
  es::ReplaceLoneSurrogates(repaired);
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
  es::ReplaceLoneSurrogates(compact);
  return compact;
}

}  // namespace trawl::be
