#pragma once

#include <string_view>

#include "fe/sql/statement.h"

namespace trawl::sql {

// Parses the statement that begins at `position`, and moves that past its semicolon.
Statement ParseStatement(std::string_view sql, size_t& position);

// The `columns` and `where` headers of a Stream Load.
void ParseLoadColumns(std::string_view text, Load& load);
void ParseLoadCondition(std::string_view text, Load& load);

}  // namespace trawl::sql
