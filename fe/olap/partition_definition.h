#pragma once

#include "fe/binder/environment.h"
#include "fe/catalog/olap_table_def.h"
#include "fe/sql/olap_ast.h"

namespace trawl::fe {

// The partitions that these clauses add to the table, with names and ranges but no tablets. Fails if one is empty,
// overlaps another or has its name.
std::vector<PartitionDef> DefinePartitions(const std::vector<sql::PartitionSpec>& specs, const OlapTableDef& table,
                                           const Environment& environment);

// As CREATE TABLE takes it: [("a"), ("b")), or LESS THAN ("b") where it has no lower bound.
std::string RangeSql(const olap::KeyRange& range, const OlapTableDef& table);

}  // namespace trawl::fe
