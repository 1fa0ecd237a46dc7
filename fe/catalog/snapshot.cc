#include "fe/catalog/snapshot.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"

namespace trawl::fe {
namespace {

template <typename T>
std::string Suggest(const std::string& name, const PersistentMap<T>& among) {
  std::vector<std::string> names;
  among.ForEach([&](const std::string& key, const T&) { names.push_back(key); });
  return SuggestNearest(name, names);
}

}  // namespace

void CheckName(const std::string& name) {
  constexpr size_t kMaxCharacters = 256;
  if (name.empty() || !IsValidUtf8(name) || CountCharacters(name) > kMaxCharacters ||
      name.find('\0') != std::string::npos) {
    Fail(ErrorCode::kSyntax, "A name is UTF-8 text of 1 to {} characters", kMaxCharacters);
  }
}

Snapshot::Snapshot() {
  const auto root = std::make_shared<const Account>(Account::Root());
  accounts.Put(root->key.name.user, {root});
}

AccountPtr Snapshot::FindAccount(const AccountName& name) const {
  const std::vector<AccountPtr>* namesakes = accounts.Find(name.user);
  for (size_t i = 0; namesakes != nullptr && i < namesakes->size(); ++i) {
    if ((*namesakes)[i]->key.name == name) return (*namesakes)[i];
  }
  return nullptr;
}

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

const OlapTablePtr& Snapshot::OlapTable(int64_t id) const {
  if (const OlapTablePtr* found = olap_tables.Find(id)) return *found;
  Fail(ErrorCode::kUnknownTable, "The table has been dropped meanwhile");
}

OlapTablePtr Snapshot::OlapTable(const TableName& name) const {
  if (OlapTablePtr found = FindOlapTable(name)) return found;
  Fail(ErrorCode::kNotSupported,
       "'{}' is an Elasticsearch table or a view, and those are read-only; this takes an OLAP table", name.table);
}

OlapTablePtr Snapshot::FindOlapTable(const TableName& name) const {
  const int64_t id = name.catalog.empty() ? Table(name.database, name.table)->olap_id : 0;
  return id != 0 ? OlapTable(id) : nullptr;
}

OlapTablePtr Snapshot::ColocatedWith(const std::string& database, const std::string& group) const {
  OlapTablePtr found;
  if (group.empty()) return found;
  Database(database).tables.ForEach([&](const std::string&, const std::shared_ptr<const TableDef>& table) {
    if (table->olap_id != 0 && OlapTable(table->olap_id)->colocation_group == group) found = OlapTable(table->olap_id);
  });
  return found;
}

std::vector<std::vector<OlapTablePtr>> Snapshot::OlapFamilies() const {
  std::vector<std::vector<OlapTablePtr>> families;
  databases.ForEach([&](const std::string&, const DatabaseDef& database) {
    std::map<std::string, std::vector<OlapTablePtr>> groups;
    database.tables.ForEach([&](const std::string&, const std::shared_ptr<const TableDef>& named) {
      if (named->olap_id == 0) return;
      const OlapTablePtr& table = OlapTable(named->olap_id);
      (table->colocation_group.empty() ? families.emplace_back() : groups[table->colocation_group]).push_back(table);
    });
    for (auto& [name, group] : groups)
      std::ranges::sort(families.emplace_back(std::move(group)), {}, &OlapTableDef::id);
  });
  return families;
}

const TabletDef* Snapshot::TabletOn(int64_t backend) const {
  const TabletDef* found = nullptr;
  olap_tables.ForEach([&](int64_t, const OlapTablePtr& table) {
    ForEachTablet(table->partitions, [&](const TabletDef& tablet) {
      if (std::ranges::count(tablet.backends, backend) > 0) found = &tablet;
    });
  });
  return found;
}

bool Snapshot::IsNameFree(const TableName& name, bool may_be_taken) const {
  const bool is_free = Database(name.database).tables.Find(name.table) == nullptr;
  if (!is_free && !may_be_taken) Fail(ErrorCode::kTableExists, "Table '{}' already exists", name.table);
  return is_free;
}

FieldSet Snapshot::ArrayFields(const TableName& table) const {
  const auto& by_table =
      table.catalog.empty() ? Database(table.database).array_fields : Catalog(table.catalog).array_fields;
  const FieldSet* fields = by_table.Find(table.table);
  return fields != nullptr ? *fields : FieldSet();
}

}  // namespace trawl::fe
