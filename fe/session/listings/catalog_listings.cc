#include <optional>
#include <set>

#include "core/base/text.h"
#include "fe/binder/binder.h"
#include "fe/es/asker.h"
#include "fe/es/index_list.h"
#include "fe/olap/table_sql.h"
#include "fe/session/listings/listings.h"

namespace trawl::fe {
namespace {

std::string PropertiesSql(const Properties& properties) {
  return fmt::format("PROPERTIES (\n{}\n)", JoinWith(properties, ",\n", [](const auto& property) {
                       return fmt::format("  {} = {}", QuoteString(property.first, '"'),
                                          QuoteString(IsSecretProperty(property.first) ? "***" : property.second, '"'));
                     }));
}

// A table whose cluster is down can still be described, as far as it is known. Null if nothing is but its DDL.
std::shared_ptr<const EsTable> OpenToDescribe(const TableName& name, const ListingRequest& request,
                                              bool needs_columns) {
  const TableOpener& tables = request.environment.tables();
  try {
    return tables.Open(name);
  } catch (const Error&) {
    if (!name.catalog.empty()) throw;
    std::shared_ptr<const EsTable> last_seen = tables.OpenAsLastSeen(name);
    if (!last_seen && needs_columns && tables.Define(name).columns.empty()) throw;
    return last_seen;
  }
}

std::set<std::string> TablesOf(const TableName& database, const ListingRequest& request) {
  const std::shared_ptr<const Snapshot> snapshot = request.services.catalog.snapshot();
  std::set<std::string> names;
  if (database.catalog.empty()) {
    snapshot->Database(database.database).tables.ForEach([&](const std::string& name, const auto&) {
      names.insert(name);
    });
    return names;
  }
  const EsOptions options = request.services.sync.OptionsOf(snapshot->Catalog(database.catalog).properties, true);
  return ListIndices(request.services.sync.ClusterFor(options)->MakeAsker(*request.environment.query()),
                     options.lists_hidden);
}

}  // namespace

Listing ListCatalogs(const ListingRequest& request) {
  Listing listing{Listing::TextColumns({"Catalog", "Type", "Comment"}),
                  {{Text(kDefaultCatalog), Text("Internal"), Text("")}}};
  request.services.catalog.snapshot()->catalogs.ForEach([&](const std::string& name, const CatalogDef& catalog) {
    listing.rows.push_back({Text(name), Text("Elasticsearch"), Text(catalog.comment)});
  });
  return listing;
}

Listing ListDatabases(const ListingRequest& request) {
  const std::shared_ptr<const Snapshot> snapshot = request.services.catalog.snapshot();
  const std::string catalog = request.show.name.empty() ? request.session.catalog : CatalogNamed(request.show.name[0]);
  Listing listing{Listing::TextColumns({"Database"})};
  if (catalog.empty()) {
    snapshot->databases.ForEach(
        [&](const std::string& name, const DatabaseDef&) { listing.rows.push_back({Text(name)}); });
  } else {
    snapshot->Catalog(catalog);
    listing.rows.push_back({Text(kCatalogDatabase)});
  }
  return listing;
}

Listing ListTables(const ListingRequest& request) {
  const TableName database = request.session.DatabaseNamed(request.show.name);
  Listing listing{Listing::TextColumns({"Tables_in_" + database.database})};
  if (request.show.is_full) listing.columns.push_back({"Table_type", kString});
  for (const std::string& name : TablesOf(database, request)) {
    const bool is_view =
        request.show.is_full && request.environment.tables().Define({database.catalog, database.database, name}).view;
    listing.rows.push_back({Text(name), Text(is_view ? "VIEW" : "BASE TABLE")});
  }
  return listing;
}

Listing ListTableStatus(const ListingRequest& request) {
  Listing listing{{{"Name", kString},
                   {"Engine", kString},
                   {"Server", kString},
                   {"Indices", kInt},
                   {"Shards", kInt},
                   {"Last_sync", kDateTime},
                   {"Last_error", kString},
                   {"Comment", kString},
                   {"Rows", kBigInt},
                   {"Data_length", kBigInt}}};
  TableName name = request.session.DatabaseNamed(request.show.name);
  for (const std::string& table : TablesOf(name, request)) {
    name.table = table;
    const TableDef definition = request.environment.tables().Define(name);
    if (definition.view) {
      listing.rows.push_back({Text(table), {}, {}, {}, {}, {}, {}, Text("VIEW"), {}, {}});
      continue;
    }
    if (definition.olap_id != 0) {
      const olap::ReplicaStatus total =
          TotalOf(request.services.catalog.snapshot()->OlapTable(definition.olap_id)->partitions,
                  request.services.olap.tracker);
      listing.rows.push_back({Text(table),
                              Text("OLAP"),
                              {},
                              {},
                              {},
                              {},
                              {},
                              Text(definition.comment),
                              Value::Integer(total.rows),
                              Value::Integer(total.bytes)});
      continue;
    }
    const EsOptions options = request.services.sync.OptionsOf(definition.properties, false);
    const std::shared_ptr<RemoteCluster> cluster = request.services.sync.ClusterFor(options);
    const std::shared_ptr<const ClusterFacts> facts = cluster->known_facts();
    const RemoteIndex::Sync sync = cluster->Index(options.index, {})->last_sync();
    size_t shards = 0;
    for (size_t i = 0; sync.layout && i < sync.layout->indices.size(); ++i)
      shards += sync.layout->indices[i].shards.size();
    listing.rows.push_back({Text(table),
                            Text("ELASTICSEARCH"),
                            facts && !facts->description.empty() ? Text(facts->description) : Value(),
                            sync.layout ? Value::Integer(sync.layout->indices.size()) : Value(),
                            sync.layout ? Value::Integer(shards) : Value(),
                            TimeOfDay(sync.time, request.session),
                            sync.error.empty() ? Value() : Text(sync.error),
                            Text(definition.comment),
                            {},
                            {}});
  }
  return listing;
}

Listing ListColumns(const ListingRequest& request) {
  const TableName name = request.session.TableNamed(request.show.name);
  const OlapTablePtr olap = request.services.catalog.snapshot()->FindOlapTable(name);
  Listing listing{Listing::TextColumns({"Field", "Type", "Null", "Key", "Default", "Extra"})};
  if (!olap) listing.columns.insert(listing.columns.end(), {{"Mapping", kString}, {"Pushdown", kString}});
  if (request.show.is_full) listing.columns.push_back({"Comment", kString});
  if (olap) return {listing.columns, DescribeColumns(*olap->schema)};
  const bool is_view = request.environment.tables().Define(name).view.has_value();
  const std::shared_ptr<const EsTable> table = is_view ? nullptr : OpenToDescribe(name, request, true);
  const sql::Select all{.items = {{{sql::Expr::Kind::kStar}}}, .from = sql::TableReference{request.show.name}};
  const std::vector<ColumnDef> columns = is_view ? BindSelect(all, request.environment).result
                                         : table ? table->columns()
                                                 : request.environment.tables().Define(name).columns;
  for (const ColumnDef& column : columns) {
    listing.rows.push_back({Text(column.name), Text(column.TypeName()), Text(column.nullable ? "YES" : "NO"), Text(""),
                            Value(), Text(""), table ? Text(table->MappingTypes(column)) : Value(),
                            table ? Text(table->FilterPushdown(column)) : Value(), Text(column.comment)});
  }
  return listing;
}

Listing ListCreateTable(const ListingRequest& request) {
  const TableName name = request.session.TableNamed(request.show.name);
  TableDef table = request.environment.tables().Define(name);
  const auto listing = [&](const std::string& sql) -> Listing {
    return {Listing::TextColumns({"Table", "Create Table"}), {{Text(name.table), Text(sql)}}};
  };
  if (const std::optional<ViewDef>& view = table.view) {
    const std::string names =
        view->columns.empty() ? "" : fmt::format(" ({})", JoinWith(view->columns, ", ", QuoteIdentifier));
    return {Listing::TextColumns({"View", "Create View"}),
            {{Text(name.table),
              Text(fmt::format("CREATE VIEW {}{} AS {}", QuoteIdentifier(name.table), names, view->select))}}};
  }
  if (table.olap_id != 0)
    return listing(
        CreateTableSql(name.table, table.comment, *request.services.catalog.snapshot()->OlapTable(table.olap_id)));
  if (table.columns.empty()) {
    if (const std::shared_ptr<const EsTable> inferred = OpenToDescribe(name, request, false))
      table.columns = inferred->columns();
  }
  const std::string columns = JoinWith(table.columns, ",\n", [](const ColumnDef& column) {
    return fmt::format("  {} {} {}{}", QuoteIdentifier(column.name), column.TypeName(),
                       column.nullable ? "NULL" : "NOT NULL", CommentSql(column.comment));
  });
  const std::string sql =
      fmt::format("CREATE EXTERNAL TABLE {}{} ENGINE=ELASTICSEARCH{}\n{}", QuoteIdentifier(name.table),
                  columns.empty() ? "" : fmt::format(" (\n{}\n)", columns), CommentSql(table.comment),
                  PropertiesSql(table.properties));
  return listing(sql);
}

Listing ListCreateCatalog(const ListingRequest& request) {
  const std::string& name = request.show.name[0];
  const CatalogDef catalog = request.services.catalog.snapshot()->Catalog(name);
  const std::string sql = fmt::format("CREATE EXTERNAL CATALOG {}{}\n{}", QuoteIdentifier(name),
                                      CommentSql(catalog.comment), PropertiesSql(catalog.properties));
  return {Listing::TextColumns({"Catalog", "Create Catalog"}), {{Text(name), Text(sql)}}};
}

}  // namespace trawl::fe
