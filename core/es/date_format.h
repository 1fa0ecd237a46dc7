#pragma once

#include <optional>
#include <string_view>

#include "core/es/field.h"

namespace trawl::es {

// For the `format` of a date mapping.
DateSyntax SyntaxOfFormat(std::string_view format);

// The instant, in microseconds, of a date that the server has accepted under a format of that syntax.
std::optional<int64_t> ParseSourceDate(std::string_view text, DateSyntax syntax);

}  // namespace trawl::es
