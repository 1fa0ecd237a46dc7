#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/base/address.h"
#include "core/column/type.h"
#include "fe/catalog/persistent_map.h"

namespace trawl::fe {

using Properties = std::map<std::string, std::string>;
using FieldSet = std::set<std::string>;

// The catalog that holds Trawl's own databases, and the one database of an Elasticsearch catalog.
inline constexpr std::string_view kDefaultCatalog = "default_catalog";
inline constexpr std::string_view kCatalogDatabase = "default_db";

struct TableName {
  std::string catalog;  // empty for the default one
  std::string database;
  std::string table;
};

struct TableDef {
  std::vector<ColumnDef> columns;  // empty if they are inferred
  Properties properties;
  std::string comment;
};

struct DatabaseDef {
  PersistentMap<std::shared_ptr<const TableDef>> tables;
  PersistentMap<FieldSet> array_fields;  // by table
};

struct CatalogDef {
  Properties properties;
  std::string comment;
  PersistentMap<FieldSet> array_fields;  // by table
};

struct BackendDef {
  int64_t id;
  Address heartbeat;
};

// All that DDL has made, at one moment. Immutable once published, so readers need no lock.
struct Snapshot {
  // These fail, with a near name, if there is none.
  const DatabaseDef& Database(const std::string& name) const;
  const std::shared_ptr<const TableDef>& Table(const std::string& database, const std::string& name) const;
  const CatalogDef& Catalog(const std::string& name) const;

  // The fields of a table with inferred columns that have been found to hold arrays.
  FieldSet ArrayFields(const TableName& table) const;

  PersistentMap<DatabaseDef> databases;
  PersistentMap<CatalogDef> catalogs;
  std::vector<BackendDef> backends;
  int64_t next_id = 10001;
};

}  // namespace trawl::fe
