#pragma once

#include "fe/session/listings/listings.h"

namespace trawl::fe {

// What SHOW and information_schema both say of the catalog.

// `catalog` is empty for the default one.
std::set<std::string> DatabasesOf(const std::string& catalog, const Viewer& viewer);
std::set<std::string> TablesOf(const TableName& database, const Viewer& viewer);

// The viewer's own, or all for an admin.
std::vector<AccountPtr> AccountsOf(const Viewer& viewer);

// A system table counts as a view.
TableDef DefinitionOf(const TableName& name, const Viewer& viewer);

// These pass over a table that has just been dropped, or a view that the viewer cannot bind.
using TableVisitor = std::function<void(const TableName&, const TableDef&)>;
void VisitTable(const TableName& name, const Viewer& viewer, const TableVisitor& visit);
void VisitTables(const TableName& database, const Viewer& viewer, const TableVisitor& visit);

// In MySQL's words.
Value TableType(const TableName& name, const TableDef& table);

struct ColumnFacts {
  ColumnDef def;
  std::string key;  // PRI, MUL or nothing
  Value default_text;
  std::string extra;
  Value mapping;  // these two are an Elasticsearch table's
  Value pushdown;
};

// Of a table of any kind, or a view. Unless it `wants_mappings`, declared columns cost no request.
std::vector<ColumnFacts> ColumnsOf(const TableName& name, const Viewer& viewer, bool wants_mappings);

// A table whose cluster is down can still be described, as far as it is known. Null if nothing is but its DDL.
std::shared_ptr<const EsTable> OpenToDescribe(const TableName& name, const Viewer& viewer, bool needs_columns);

}  // namespace trawl::fe
