#include "fe/catalog/snapshot.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::fe {
namespace {

template <typename T>
std::string Suggest(const std::string& name, const PersistentMap<T>& among) {
  std::vector<std::string> names;
  among.ForEach([&](const std::string& key, const T&) { names.push_back(key); });
  return SuggestNearest(name, names);
}

}  // namespace

const DatabaseDef& Snapshot::Database(const std::string& name) const {
  if (const DatabaseDef* found = databases.Find(name)) return *found;
  Fail(ErrorCode::kUnknownDatabase, "Unknown database '{}'{}", Abbreviate(name), Suggest(name, databases));
}

const std::shared_ptr<const TableDef>& Snapshot::Table(const std::string& database, const std::string& name) const {
  const auto& tables = Database(database).tables;
  if (const auto* found = tables.Find(name)) return *found;
  Fail(ErrorCode::kUnknownTable, "Table '{}.{}' doesn't exist{}", database, Abbreviate(name), Suggest(name, tables));
}

const CatalogDef& Snapshot::Catalog(const std::string& name) const {
  if (const CatalogDef* found = catalogs.Find(name)) return *found;
  Fail(ErrorCode::kUnknownDatabase, "Unknown catalog '{}'{}", Abbreviate(name), Suggest(name, catalogs));
}

FieldSet Snapshot::ArrayFields(const TableName& table) const {
  const auto& by_table =
      table.catalog.empty() ? Database(table.database).array_fields : Catalog(table.catalog).array_fields;
  const FieldSet* fields = by_table.Find(table.table);
  return fields != nullptr ? *fields : FieldSet();
}

}  // namespace trawl::fe
