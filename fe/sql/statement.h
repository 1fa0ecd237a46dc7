#pragma once

#include "fe/sql/ast.h"
#include "fe/sql/olap_ast.h"

namespace trawl::sql {

using Statement = std::variant<Select, Explain, CreateDatabase, CreateEsTable, CreateOlapTable, CreateView,
                               CreateCatalog, Drop, AlterProperties, AlterTable, RenameTables, AlterNodes, CreateImage,
                               Insert, Modify, Load, Use, Set, Show, Kill, TransactionControl>;

}  // namespace trawl::sql
