#pragma once

#include <map>

#include "fe/sql/olap_ast.h"

namespace trawl::fe {

// A Stream Load, but for its file.
struct HttpLoad {
  std::string database;
  std::string table;
  std::map<std::string, std::string> headers;  // by name in lower case
};

// The load that it describes. Fails on a header that would change the rows and is not built.
sql::Load LoadOf(const HttpLoad& request);

}  // namespace trawl::fe
