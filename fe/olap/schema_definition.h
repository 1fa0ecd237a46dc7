#pragma once

#include "core/olap/schema.h"
#include "fe/binder/environment.h"
#include "fe/sql/olap_ast.h"

namespace trawl::fe {

// From DDL to a schema. Each fails, naming the cause, on what is not allowed.

// It has no indexes yet.
olap::Schema DefineSchema(const sql::CreateOlapTable& create, const Environment& environment);

void AddColumn(const sql::AddColumn& add, const Environment& environment, olap::Schema& schema);

void AddIndex(const sql::IndexSpec& spec, int64_t id, olap::Schema& schema);

// Fails on a name that is unknown or repeated, or on a column whose values have no order.
std::vector<olap::ColumnId> OrderedColumns(const olap::Schema& schema, const std::vector<std::string>& names,
                                           std::string_view role);

// What a row gets that has no value for the column, as a literal.
ExprPtr DefaultOf(const olap::TableColumn& column, const SessionFacts& facts);

}  // namespace trawl::fe
