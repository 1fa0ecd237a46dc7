#include <optional>
#include <set>

#include "core/base/text.h"
#include "fe/es/asker.h"
#include "fe/olap/table_sql.h"
#include "fe/session/listings/catalog_walk.h"
#include "fe/session/listings/listings.h"

namespace trawl::fe {
namespace {

std::string PropertiesSql(const Properties& properties) {
  return fmt::format("PROPERTIES ({})", JoinWith(properties, ", ", [](const auto& property) {
                       return fmt::format("{} = {}", QuoteString(property.first, '"'),
                                          QuoteString(IsSecretProperty(property.first) ? "***" : property.second, '"'));
                     }));
}

std::vector<Value> StatusOf(const std::string& name, const TableDef& table, const Viewer& viewer) {
  const Services& services = viewer.services;
  if (table.view) return {Text(name), {}, {}, {}, {}, {}, {}, Text("VIEW"), {}, {}};
  if (table.olap_id != 0) {
    const olap::ReplicaStatus total =
        TotalOf(services.catalog.snapshot()->OlapTable(table.olap_id)->partitions, services.olap.tracker);
    return {Text(name),
            Text("OLAP"),
            {},
            {},
            {},
            {},
            {},
            Text(table.comment),
            Value::Integer(total.rows),
            Value::Integer(total.bytes)};
  }
  const EsOptions options = services.sync.OptionsOf(table.properties, false);
  const std::shared_ptr<RemoteCluster> cluster = services.sync.ClusterFor(options);
  const std::shared_ptr<const ClusterFacts> facts = cluster->known_facts();
  const RemoteIndex::Sync sync = cluster->Index(options.index, {})->last_sync();
  size_t shards = 0;
  for (size_t i = 0; sync.layout && i < sync.layout->indices.size(); ++i)
    shards += sync.layout->indices[i].shards.size();
  return {Text(name),
          Text("ELASTICSEARCH"),
          facts ? TextOrNull(facts->description) : Value(),
          sync.layout ? Value::Integer(sync.layout->indices.size()) : Value(),
          sync.layout ? Value::Integer(shards) : Value(),
          WallClock(sync.time, viewer.session),
          TextOrNull(sync.error),
          Text(table.comment),
          {},
          {}};
}

}  // namespace

Listing ListCatalogs(const ListingRequest& request) {
  Listing listing{Listing::TextColumns({"Catalog", "Type", "Comment"}),
                  {{Text(kDefaultCatalog), Text("Internal"), Text("")}}};
  request.services.catalog.snapshot()->catalogs.ForEach([&](const std::string& name, const CatalogDef& catalog) {
    if (request.access.Sees({name})) listing.rows.push_back({Text(name), Text("Elasticsearch"), Text(catalog.comment)});
  });
  return listing;
}

Listing ListDatabases(const ListingRequest& request) {
  const std::string catalog = request.show.name.empty() ? request.session.catalog : CatalogNamed(request.show.name[0]);
  Listing listing{Listing::TextColumns({"Database"})};
  for (const std::string& name : DatabasesOf(catalog, request))
    listing.rows.push_back({Text(request.session.ShownName({catalog, name}))});
  return listing;
}

Listing ListTables(const ListingRequest& request) {
  const TableName database = request.session.DatabaseNamed(request.show.name);
  Listing listing{Listing::TextColumns({"Tables_in_" + request.session.ShownName(database)})};
  if (request.show.is_full) listing.columns.push_back({"Table_type", kString});
  VisitTables(database, request, [&](const TableName& name, const TableDef& table) {
    listing.rows.push_back({Text(name.table), TableType(name, table)});
  });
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
  VisitTables(request.session.DatabaseNamed(request.show.name), request,
              [&](const TableName& name, const TableDef& table) {
                listing.rows.push_back(StatusOf(name.table, table, request));
              });
  return listing;
}

Listing ListColumns(const ListingRequest& request) {
  const TableName name = request.session.TableNamed(request.show.name);
  request.access.RequireSight(name);
  const TableDef definition = DefinitionOf(name, request);
  Listing listing{Listing::TextColumns({"Field", "Type", "Null", "Key", "Default", "Extra"})};
  if (definition.is_external())
    listing.columns.insert(listing.columns.end(), {{"Mapping", kString}, {"Pushdown", kString}});
  if (request.show.is_full) listing.columns.push_back({"Comment", kString});
  for (const ColumnFacts& column : ColumnsOf(name, request, true)) {
    // SQLAlchemy reflects a view from this, and a table from its DDL.
    const std::string type = definition.view ? column.def.MySqlTypeName() : column.def.TypeName();
    std::vector<Value>& row = listing.rows.emplace_back(
        std::vector{Text(column.def.name), Text(type), Text(column.def.nullable ? "YES" : "NO"), Text(column.key),
                    column.default_text, Text(column.extra)});
    if (definition.is_external()) row.insert(row.end(), {column.mapping, column.pushdown});
    row.push_back(Text(column.def.comment));
  }
  return listing;
}

Listing ListCreateTable(const ListingRequest& request) {
  const TableName name = request.session.TableNamed(request.show.name);
  request.access.RequireSight(name);
  if (name.database == kSystemDatabase) Fail(ErrorCode::kNotSupported, "A system table has no DDL; DESCRIBE it");
  TableDef table = request.environment.tables().Define(name);
  const auto listing = [&](const std::string& sql) -> Listing {
    return {Listing::TextColumns({"Table", "Create Table"}), {{Text(name.table), Text(sql)}}};
  };
  if (const std::optional<ViewDef>& view = table.view) {
    const std::string names =
        view->columns.empty() ? "" : fmt::format(" ({})", JoinWith(view->columns, ", ", QuoteIdentifier));
    return {Listing::TextColumns({"View", "Create View"}),
            {{Text(name.table), Text(fmt::format("CREATE SQL SECURITY INVOKER VIEW {}{} AS {}",
                                                 QuoteIdentifier(name.table), names, view->select))}}};
  }
  if (table.olap_id != 0)
    return listing(
        CreateTableSql(name.table, table.comment, *request.services.catalog.snapshot()->OlapTable(table.olap_id)));
  if (table.columns.empty()) {
    if (const std::shared_ptr<const EsTable> inferred = OpenToDescribe(name, request, false))
      table.columns = inferred->columns();
  }
  const std::string columns = JoinWith(table.columns, ",\n", [](const ColumnDef& column) {
    return fmt::format("  {} {} {}{}", QuoteIdentifier(column.name), column.MySqlTypeName(),
                       column.nullable ? "NULL" : "NOT NULL", CommentSql(column.comment));
  });
  const std::string sql =
      fmt::format("CREATE EXTERNAL TABLE {}{} ENGINE=ELASTICSEARCH{} {}", QuoteIdentifier(name.table),
                  columns.empty() ? "" : fmt::format(" (\n{}\n)", columns), CommentSql(table.comment),
                  PropertiesSql(table.properties));
  return listing(sql);
}

Listing ListCreateDatabase(const ListingRequest& request) {
  const TableName name = request.session.DatabaseNamed(request.show.name);
  request.access.RequireSight(name);
  if (name.catalog.empty() && name.database != kSystemDatabase)
    request.services.catalog.snapshot()->Database(name.database);
  const std::string& shown = request.session.ShownName(name);
  return {Listing::TextColumns({"Database", "Create Database"}),
          {{Text(shown), Text("CREATE DATABASE " + QuoteIdentifier(shown))}}};
}

Listing ListCreateCatalog(const ListingRequest& request) {
  const std::string& name = request.show.name[0];
  request.access.RequireSight({name});
  const CatalogDef catalog = request.services.catalog.snapshot()->Catalog(name);
  const std::string sql = fmt::format("CREATE EXTERNAL CATALOG {}{} {}", QuoteIdentifier(name),
                                      CommentSql(catalog.comment), PropertiesSql(catalog.properties));
  return {Listing::TextColumns({"Catalog", "Create Catalog"}), {{Text(name), Text(sql)}}};
}

}  // namespace trawl::fe
