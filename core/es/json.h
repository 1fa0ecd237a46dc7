#pragma once

#include <nlohmann/json_fwd.hpp>

namespace trawl::es {

// For requests and metadata; hits are read with simdjson. Source files that use it include <nlohmann/json.hpp>.
using Json = nlohmann::json;

}  // namespace trawl::es
