#include "fe/session/listings/catalog_walk.h"

#include "core/column/format.h"
#include "fe/binder/binder.h"
#include "fe/es/asker.h"
#include "fe/es/index_list.h"
#include "fe/session/listings/system_tables.h"

namespace trawl::fe {
namespace {

std::vector<ColumnFacts> ColumnsOf(const olap::Schema& schema) {
  std::vector<ColumnFacts> columns;
  for (const olap::TableColumn& column : schema.columns) {
    const bool is_key = schema.IsKey(column.id);
    const auto leads = [&](const olap::IndexDef& index) { return index.columns[0] == column.id; };
    ColumnFacts& facts = columns.emplace_back(ColumnFacts{column.def});
    facts.key = is_key && schema.has_unique_key()                      ? "PRI"
                : is_key || std::ranges::any_of(schema.indexes, leads) ? "MUL"
                                                                       : "";
    if (column.defaults_to_now) facts.default_text = Text("CURRENT_TIMESTAMP");
    if (!column.default_value.is_null()) facts.default_text = Text(ToText(column.default_value, column.def.type));
    if (!is_key && schema.model == olap::KeyModel::kAggregate)
      facts.extra = olap::kMergeNames.at(static_cast<size_t>(column.merge));
  }
  return columns;
}

std::vector<ColumnFacts> FactsOf(const std::vector<ColumnDef>& columns, const EsTable* table = nullptr) {
  std::vector<ColumnFacts> all;
  for (const ColumnDef& column : columns) {
    ColumnFacts& facts = all.emplace_back(ColumnFacts{column});
    if (table == nullptr) continue;
    facts.mapping = Text(table->MappingTypes(column));
    facts.pushdown = Text(table->FilterPushdown(column));
  }
  return all;
}

}  // namespace

std::set<std::string> DatabasesOf(const std::string& catalog, const Viewer& viewer) {
  viewer.access.RequireSight({catalog});
  const std::shared_ptr<const Snapshot> snapshot = viewer.services.catalog.snapshot();
  std::set<std::string> names = {std::string(kSystemDatabase)};
  if (catalog.empty()) {
    snapshot->databases.ForEach([&](const std::string& name, const DatabaseDef&) { names.insert(name); });
  } else {
    snapshot->Catalog(catalog);
    names.emplace(kCatalogDatabase);
  }
  std::erase_if(names, [&](const std::string& name) { return !viewer.access.Sees({catalog, name}); });
  return names;
}

std::set<std::string> TablesOf(const TableName& database, const Viewer& viewer) {
  viewer.access.RequireSight(database);
  const std::shared_ptr<const Snapshot> snapshot = viewer.services.catalog.snapshot();
  std::set<std::string> names;
  if (database.database == kSystemDatabase) {
    for (const SystemTableDef& table : SystemTables()) names.emplace(table.name);
  } else if (database.catalog.empty()) {
    snapshot->Database(database.database).tables.ForEach([&](const std::string& name, const auto&) {
      names.insert(name);
    });
  } else {
    const EsOptions options = viewer.services.sync.OptionsOf(snapshot->Catalog(database.catalog).properties, true);
    names = ListIndices(viewer.services.sync.ClusterFor(options)->MakeAsker(*viewer.environment.query()),
                        options.lists_hidden);
  }
  std::erase_if(names, [&](const std::string& name) {
    return !viewer.access.Sees({database.catalog, database.database, name});
  });
  return names;
}

std::vector<AccountPtr> AccountsOf(const Viewer& viewer) {
  std::vector<AccountPtr> accounts;
  viewer.services.catalog.snapshot()->accounts.ForEach(
      [&](const std::string&, const std::vector<AccountPtr>& namesakes) {
        for (const AccountPtr& account : namesakes) {
          if (viewer.access.Oversees(account->key)) accounts.push_back(account);
        }
      });
  return accounts;
}

TableDef DefinitionOf(const TableName& name, const Viewer& viewer) {
  return name.database == kSystemDatabase ? TableDef{.view = ViewDef()} : viewer.environment.tables().Define(name);
}

void VisitTable(const TableName& name, const Viewer& viewer, const TableVisitor& visit) {
  try {
    visit(name, DefinitionOf(name, viewer));
  } catch (const Error& error) {
    using enum ErrorCode;
    if (std::ranges::count(std::array{kUnknownTable, kUnknownDatabase, kUnknownColumn, kTableDenied}, error.code()) ==
        0)
      throw;
  }
}

void VisitTables(const TableName& database, const Viewer& viewer, const TableVisitor& visit) {
  for (const std::string& table : TablesOf(database, viewer))
    VisitTable({database.catalog, database.database, table}, viewer, visit);
}

Value TableType(const TableName& name, const TableDef& table) {
  if (!table.view) return Text("BASE TABLE");
  return Text(name.database == kSystemDatabase ? "SYSTEM VIEW" : "VIEW");
}

std::vector<ColumnFacts> ColumnsOf(const TableName& name, const Viewer& viewer, bool wants_mappings) {
  if (name.database == kSystemDatabase) return FactsOf(SystemTableNamed(name.table).Columns());
  if (const OlapTablePtr olap = viewer.services.catalog.snapshot()->FindOlapTable(name))
    return ColumnsOf(*olap->schema);
  const TableDef definition = viewer.environment.tables().Define(name);
  if (definition.view) {
    const sql::Select all{.items = {{{sql::Expr::Kind::kStar}}}, .from = sql::TableReference{ScopeOf(name)}};
    return FactsOf(BindSelect(all, viewer.environment).result);
  }
  const std::shared_ptr<const EsTable> table =
      wants_mappings || definition.columns.empty() ? OpenToDescribe(name, viewer, true) : nullptr;
  return FactsOf(table ? table->columns() : definition.columns, wants_mappings ? table.get() : nullptr);
}

std::shared_ptr<const EsTable> OpenToDescribe(const TableName& name, const Viewer& viewer, bool needs_columns) {
  const TableOpener& tables = viewer.environment.tables();
  try {
    return tables.Open(name);
  } catch (const Error&) {
    if (!name.catalog.empty() || viewer.environment.query()->is_aborted()) throw;
    std::shared_ptr<const EsTable> last_seen = tables.OpenAsLastSeen(name);
    if (!last_seen && needs_columns && tables.Define(name).columns.empty()) throw;
    return last_seen;
  }
}

}  // namespace trawl::fe
