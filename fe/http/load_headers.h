#pragma once

#include <map>

#include "fe/sql/olap_ast.h"

namespace trawl::fe {

// The load that a Stream Load's headers describe, but for its table. Their names are in lower case. Fails on a header
// that would change the rows and is not built.
sql::Load LoadOf(const std::map<std::string, std::string>& given);

}  // namespace trawl::fe
