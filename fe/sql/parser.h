#pragma once

#include <string_view>

#include "fe/sql/ast.h"

namespace trawl::sql {

// Parses the statement that begins at `position`, and moves that past its semicolon.
Statement ParseStatement(std::string_view sql, size_t& position);

}  // namespace trawl::sql
