#include <algorithm>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "fe/es/asker.h"
#include "fe/es/index_list.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {
namespace {

// Two columns may differ only in case where two fields do.
void CheckColumns(const EsTable& table) {
  const Schema& schema = table.state().layout->definitions->schema;
  std::map<std::string, std::string> seen;
  for (const ColumnDef& column : table.state().declared) {
    const std::string field = schema.FieldNamed(column.name).value_or(ToLower(column.name));
    if (!seen.try_emplace(field, column.name).second)
      Fail(ErrorCode::kDuplicateColumn, "Duplicate column name '{}'", column.name);
  }
}

void CheckCatalog(const Properties& properties, const StatementCall& call) {
  const StatementEnvironment environment(call.services, call.session);
  const EsOptions options = call.services.sync.OptionsOf(properties, true);
  ListIndices(call.services.sync.ClusterFor(options)->MakeAsker(*environment.query()), false);
}

// Of the table, or else the whole database, that `before` had under that name and that is now gone.
void DropReplicas(const Snapshot& before, const TableName& name, const Services& services) {
  const std::shared_ptr<const Snapshot> now = services.catalog.snapshot();
  std::vector<PartitionPtr> partitions;
  const auto add = [&](const std::string&, const std::shared_ptr<const TableDef>& table) {
    if (table->olap_id == 0 || now->olap_tables.Find(table->olap_id) != nullptr) return;
    std::ranges::copy(before.OlapTable(table->olap_id)->partitions, std::back_inserter(partitions));
  };
  const DatabaseDef* database = before.databases.Find(name.database);
  if (database == nullptr) return;
  if (name.table.empty()) database->tables.ForEach(add);
  if (const auto* table = database->tables.Find(name.table)) add(name.table, *table);
  services.olap.admin.Drop(partitions);
}

}  // namespace

TableName InDefaultCatalog(TableName name) {
  if (!name.catalog.empty()) {
    Fail(ErrorCode::kNotSupported, "Catalog '{}' shows a cluster's indices, and takes no DDL; SET CATALOG {} first",
         name.catalog, kDefaultCatalog);
  }
  return name;
}

void Execute(const sql::CreateDatabase& create, const StatementCall& call) {
  call.services.catalog.CreateDatabase(InDefaultCatalog(call.session.DatabaseNamed(create.name)).database,
                                       create.if_not_exists);
}

void Execute(const sql::CreateEsTable& create, const StatementCall& call) {
  const TableName name = InDefaultCatalog(call.session.TableNamed(create.name));
  const TableDef definition{create.columns, MergeProperties({}, create.properties, false), create.comment};
  FieldSet array_fields;
  if (call.services.catalog.snapshot()->Database(name.database).tables.Find(name.table) == nullptr) {
    const StatementEnvironment environment(call.services, call.session);
    const std::shared_ptr<const EsTable> table = environment.tables().Try(name, definition);
    CheckColumns(*table);
    table->WarmUp();
    array_fields = table->state().array_fields;
  }
  call.services.catalog.CreateTable(name, definition, array_fields, create.if_not_exists);
}

void Execute(const sql::CreateCatalog& create, const StatementCall& call) {
  if (CatalogNamed(create.name).empty()) Fail(ErrorCode::kDatabaseExists, "Catalog '{}' already exists", create.name);
  const Properties properties = MergeProperties({}, create.properties, true);
  if (call.services.catalog.snapshot()->catalogs.Find(create.name) == nullptr) CheckCatalog(properties, call);
  call.services.catalog.CreateCatalog(create.name, properties, create.comment, create.if_not_exists);
}

void Execute(const sql::Drop& drop, const StatementCall& call) {
  CatalogStore& catalog = call.services.catalog;
  SessionState& session = call.session;
  const std::shared_ptr<const Snapshot> before = catalog.snapshot();
  if (drop.kind == sql::ObjectKind::kTable || drop.kind == sql::ObjectKind::kView) {
    const TableName name = InDefaultCatalog(session.TableNamed(drop.name));
    catalog.DropTable(name, drop.if_exists, drop.kind == sql::ObjectKind::kView);
    return DropReplicas(*before, name, call.services);
  }
  if (drop.kind == sql::ObjectKind::kDatabase) {
    const TableName name = InDefaultCatalog(session.DatabaseNamed(drop.name));
    catalog.DropDatabase(name.database, drop.if_exists);
    DropReplicas(*before, name, call.services);
    if (session.catalog.empty() && session.database == drop.name.back()) session.database.clear();
    return;
  }
  catalog.DropCatalog(drop.name[0], drop.if_exists);
  if (session.catalog == drop.name[0]) session.catalog = session.database = "";
}

void Execute(const sql::AlterProperties& alter, const StatementCall& call) {
  const std::shared_ptr<const Snapshot> snapshot = call.services.catalog.snapshot();
  const bool is_catalog = alter.kind == sql::ObjectKind::kCatalog;
  const TableName name = is_catalog ? TableName{alter.name[0]} : InDefaultCatalog(call.session.TableNamed(alter.name));
  if (!is_catalog && !snapshot->Table(name.database, name.table)->is_external())
    Fail(ErrorCode::kNotSupported, "Only the properties of an Elasticsearch table can be changed");
  const Properties& old =
      is_catalog ? snapshot->Catalog(name.catalog).properties : snapshot->Table(name.database, name.table)->properties;
  const Properties properties = MergeProperties(old, alter.properties, is_catalog);
  if (is_catalog) {
    CheckCatalog(properties, call);
  } else {
    StatementEnvironment(call.services, call.session)
        .tables()
        .Try(name, {snapshot->Table(name.database, name.table)->columns, properties});
  }
  call.services.catalog.ReplaceProperties(name, old, properties);
}

void Execute(const sql::RenameTables& rename, const StatementCall& call) {
  std::vector<std::pair<TableName, TableName>> names;
  names.reserve(rename.renames.size());
  for (const auto& [from, to] : rename.renames)
    names.emplace_back(InDefaultCatalog(call.session.TableNamed(from)), InDefaultCatalog(call.session.TableNamed(to)));
  call.services.catalog.RenameTables(names);
}

}  // namespace trawl::fe
