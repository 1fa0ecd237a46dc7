#pragma once

#include <optional>
#include <string_view>

#include "core/load/text_format.h"

namespace trawl::load {

// Takes the next record of a JSON file off the front of `text`: a line, or an element of the outer array. It does not
// check that it is JSON. Unless `is_whole`, more text may follow, and a record that reaches the end is left there.
std::optional<std::string_view> TakeJsonRecord(std::string_view& text, Syntax syntax, bool is_whole);

}  // namespace trawl::load
