#pragma once

#include "fe/catalog/olap_table_def.h"

namespace trawl::fe {

// The CREATE TABLE statement that would define the table again.
std::string CreateTableSql(const std::string& name, const std::string& comment, const OlapTableDef& table);

// Their names, with commas between.
std::string ColumnListSql(const olap::Schema& schema, const std::vector<olap::ColumnId>& ids, bool quotes = true);

}  // namespace trawl::fe
