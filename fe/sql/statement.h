#pragma once

#include "fe/sql/command_ast.h"
#include "fe/sql/olap_ast.h"

namespace trawl::sql {

using Statement = std::variant<Select, Explain, CreateDatabase, CreateEsTable, CreateOlapTable, CreateView,
                               CreateCatalog, Drop, AlterProperties, AlterTable, RenameTables, AlterNodes, CreateImage,
                               ChangeAccounts, Grant, Insert, Modify, Load, Use, Set, Show, Kill, TransactionControl>;

// Whether it changes more than its session. Such a statement runs on the leader.
template <typename Kind>
inline constexpr bool kIsChange =
    !std::is_same_v<Kind, Select> && !std::is_same_v<Kind, Explain> && !std::is_same_v<Kind, Show> &&
    !std::is_same_v<Kind, Use> && !std::is_same_v<Kind, Set> && !std::is_same_v<Kind, Kill> &&
    !std::is_same_v<Kind, TransactionControl>;

}  // namespace trawl::sql
