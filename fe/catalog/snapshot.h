#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/address.h"
#include "core/column/type.h"
#include "fe/catalog/account.h"
#include "fe/catalog/olap_table_def.h"
#include "fe/catalog/persistent_map.h"

namespace trawl::fe {

using Properties = std::map<std::string, std::string>;
using FieldSet = std::set<std::string>;

// The catalog that holds Trawl's own databases, and the one database of an Elasticsearch catalog.
inline constexpr std::string_view kDefaultCatalog = "default_catalog";
inline constexpr std::string_view kCatalogDatabase = "default_db";
// Every catalog has this database too.
inline constexpr std::string_view kSystemDatabase = "information_schema";

struct TableName {
  std::string catalog;  // empty for the default one
  std::string database;
  std::string table;
};

// Fails unless it may be the name of something.
void CheckName(const std::string& name);

struct ViewDef {
  std::string select;
  std::vector<std::string> home;     // the catalog and the database in which its tables are, unless they say
  std::vector<std::string> columns;  // empty for the SELECT's own names
};

struct TableDef {
  std::vector<ColumnDef> columns;  // these two are an Elasticsearch table's; it has no columns if they are inferred
  Properties properties;
  std::string comment;
  int64_t olap_id = 0;  // 0 unless it is an OLAP table
  std::optional<ViewDef> view;

  bool is_external() const { return olap_id == 0 && !view; }
};

struct DatabaseDef {
  PersistentMap<std::shared_ptr<const TableDef>> tables;
  PersistentMap<FieldSet> array_fields;  // by table
  PersistentMap<int64_t> labels;         // when each was loaded
};

struct CatalogDef {
  Properties properties;
  std::string comment;
  PersistentMap<FieldSet> array_fields;  // by table
};

struct BackendDef {
  int64_t id;
  Address heartbeat;
  bool is_leaving = false;  // it is being decommissioned
};

// All that DDL has made, at one moment. Immutable once published, so readers need no lock.
struct Snapshot {
  // It has nothing but root.
  Snapshot();

  // These fail, with a near name, if there is none.
  const DatabaseDef& Database(const std::string& name) const;
  const std::shared_ptr<const TableDef>& Table(const std::string& database, const std::string& name) const;
  const CatalogDef& Catalog(const std::string& name) const;

  // These also fail if it is another kind of table, for which `FindOlapTable` gives null.
  const OlapTablePtr& OlapTable(int64_t id) const;
  OlapTablePtr OlapTable(const TableName& name) const;
  OlapTablePtr FindOlapTable(const TableName& name) const;

  // A table of that colocation group; null if there is none.
  OlapTablePtr ColocatedWith(const std::string& database, const std::string& group) const;

  // The tables of each colocation group, by id, and each other OLAP table alone.
  std::vector<std::vector<OlapTablePtr>> OlapFamilies() const;
  // One that has a replica there; null if none has.
  const TabletDef* TabletOn(int64_t backend) const;
  // Fails if it is not, unless `may_be_taken`.
  bool IsNameFree(const TableName& name, bool may_be_taken) const;

  // The fields of a table with inferred columns that have been found to hold arrays.
  FieldSet ArrayFields(const TableName& table) const;

  // Null if there is none.
  AccountPtr FindAccount(const AccountName& name) const;

  PersistentMap<DatabaseDef> databases;
  PersistentMap<CatalogDef> catalogs;
  PersistentMap<OlapTablePtr, int64_t> olap_tables;
  PersistentMap<std::vector<AccountPtr>> accounts;  // by user
  std::vector<BackendDef> backends;
  int64_t cluster_id = 0;  // 0 until a backend has been told one
  int64_t next_id = 10001;
};

}  // namespace trawl::fe
