#include "core/base/utf8.h"

#include <simdjson.h>

namespace trawl {

bool IsValidUtf8(std::string_view text) { return simdjson::validate_utf8(text); }

}  // namespace trawl
