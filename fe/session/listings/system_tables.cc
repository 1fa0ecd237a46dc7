#include "fe/session/listings/system_tables.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/expr/evaluate.h"

namespace trawl::fe {
namespace {

// As in MySQL on Linux, where only the names of databases and tables keep their case.
bool IsCaseless(const ColumnDef& column) {
  const std::string name = ToUpper(column.name);
  const bool names_table = name.ends_with("_SCHEMA") || name.ends_with("TABLE_NAME") || name == "SCHEMA_NAME" ||
                           name == "DB" || name == "USER";
  return column.type.is_string() && !names_table;
}

}  // namespace

SystemRows::SystemRows(const Viewer& viewer, std::string catalog, const std::vector<ColumnDef>& columns,
                       const ExprList& tests)
    : Viewer(viewer), catalog_(std::move(catalog)), types_(TypesOf(columns)), rows_(types_) {
  for (size_t i = 0; i < columns.size(); ++i) positions_[columns[i].name] = i;
  for (const ExprPtr& test : tests) CollectColumns(*test, tests_.emplace_back(test, std::set<size_t>()).second);
}

bool SystemRows::MayWant(Cells cells) const {
  Batch row{std::vector<Column>(types_.size()), 1};
  std::set<size_t> known;
  for (const auto& [name, value] : cells) {
    const size_t position = positions_.at(name);
    row.columns[position] = Column::Constant(types_[position], value, 1);
    known.insert(position);
  }
  return std::ranges::all_of(tests_, [&](const auto& test) {
    return !std::ranges::includes(known, test.second) || !RowsWhereTrue(*test.first, row).empty();
  });
}

void SystemRows::Add(Cells cells) {
  std::vector<Value> row(types_.size());
  for (const auto& [name, value] : cells) row[positions_.at(name)] = value;
  rows_.AppendRow(row);
}

std::vector<ColumnDef> SystemTableDef::Columns() const {
  static const std::map<std::string_view, Type> kTypes = {
      {"int", kBigInt}, {"double", kDouble}, {"datetime", kDateTime}};
  std::vector<ColumnDef> all;
  for (const std::string_view column : Split(columns, ", ")) {
    const std::vector<std::string_view> words = Split(column, " ");
    all.push_back({std::string(words[0]), words.size() > 1 ? kTypes.at(words[1]) : kString});
  }
  return all;
}

const std::vector<SystemTableDef>& SystemTables() {
  static const std::vector<SystemTableDef> kTables = [] {
    std::vector<SystemTableDef> all;
    for (const auto family : {CatalogTables, FixedTables, ServerTables})
      std::ranges::copy(family(), std::back_inserter(all));
    return all;
  }();
  return kTables;
}

const SystemTableDef& SystemTableNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const SystemTableDef& table : SystemTables()) {
    if (EqualsIgnoringCase(table.name, name)) return table;
    names.emplace_back(table.name);
  }
  Fail(ErrorCode::kUnknownTable, "Table '{}.{}' doesn't exist{}", kSystemDatabase, Abbreviate(name),
       SuggestNearest(name, names));
}

SystemTable OpenSystemTable(const SystemTableDef& definition, const std::string& catalog, const Services& services,
                            const SessionState& session, StatementEnvironment& environment) {
  services.frontends.CatchUp();
  environment.access().RequireSight({catalog});
  SystemTable table{definition.Columns()};
  table.make_rows = [&, catalog, columns = table.columns](const ExprList& tests) {
    SystemRows rows({services, session, environment}, catalog, columns, tests);
    if (definition.fill != nullptr) definition.fill(rows);
    return rows.Finish();
  };
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (IsCaseless(table.columns[i])) table.caseless.insert(i);
  }
  return table;
}

}  // namespace trawl::fe
