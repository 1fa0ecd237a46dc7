#pragma once

#include <unordered_map>

#include "fe/session/listings/listings.h"

namespace trawl::fe {

// The rows of one system table, in the making.
class SystemRows : public Viewer {
 public:
  // By the names of their columns. The others are NULL.
  using Cells = std::initializer_list<std::pair<std::string_view, Value>>;

  SystemRows(const Viewer& viewer, std::string catalog, const std::vector<ColumnDef>& columns, const ExprList& tests);

  // Empty for the default one.
  const std::string& catalog() const { return catalog_; }
  // As its rows name it: MySQL's tools expect "def".
  Value catalog_cell() const { return Text(catalog_.empty() ? "def" : catalog_); }
  Value schema_cell(const std::string& database) const { return Text(session.ShownName({catalog_, database})); }

  // False if no row with these cells would pass the query's filter, so that the work of making such rows can be saved.
  bool MayWant(Cells cells) const;
  void Add(Cells cells);
  // With a value for each column.
  void AddWhole(std::span<const Value> row) { rows_.AppendRow(row); }

  Batch Finish() { return rows_.Finish(); }

 private:
  const std::string catalog_;
  const std::vector<Type> types_;
  std::unordered_map<std::string_view, size_t> positions_;
  std::vector<std::pair<ExprPtr, std::set<size_t>>> tests_;  // with the columns that they use
  BatchBuilder rows_;
};

// A table of information_schema.
struct SystemTableDef {
  std::vector<ColumnDef> Columns() const;

  std::string_view name;
  std::string_view columns;             // as CREATE TABLE has them, with no type for a string
  void (*fill)(SystemRows&) = nullptr;  // null for one that is always empty
};

const std::vector<SystemTableDef>& SystemTables();
// In any case. Fails if there is none.
const SystemTableDef& SystemTableNamed(const std::string& name);

// mysql.user, where tools look for the accounts.
const SystemTableDef& UsersTable();

// What it is given outlives the planning of the query.
SystemTable OpenSystemTable(const SystemTableDef& definition, const std::string& catalog, const Services& services,
                            const SessionState& session, StatementEnvironment& environment);

// These make up `SystemTables`, and each has a file of its name.
std::vector<SystemTableDef> CatalogTables();
std::vector<SystemTableDef> FixedTables();
std::vector<SystemTableDef> ServerTables();

}  // namespace trawl::fe
