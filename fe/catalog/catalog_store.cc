#include "fe/catalog/catalog_store.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "fe/catalog/edits.h"

namespace trawl::fe {
namespace {

void CheckName(const std::string& name) {
  constexpr size_t kMaxCharacters = 256;
  if (name.empty() || !IsValidUtf8(name) || CountCharacters(name) > kMaxCharacters ||
      name.find('\0') != std::string::npos) {
    Fail(ErrorCode::kSyntax, "A name is UTF-8 text of 1 to {} characters", kMaxCharacters);
  }
}

const BackendDef* FindBackend(const Snapshot& snapshot, const Address& address) {
  const auto found = std::ranges::find(snapshot.backends, address, &BackendDef::heartbeat);
  return found != snapshot.backends.end() ? &*found : nullptr;
}

}  // namespace

CatalogStore::CatalogStore(std::unique_ptr<Journal> journal) : journal_(std::move(journal)) {
  Snapshot snapshot;
  journal_->Replay([&](std::string_view record) {
    stored::Edit edit;
    if (!edit.ParseFromArray(record.data(), static_cast<int>(record.size())))
      Fail(ErrorCode::kOther, "A metadata record cannot be read");
    Apply(edit, snapshot);
  });
  snapshot_ = std::make_shared<const Snapshot>(std::move(snapshot));
}

std::shared_ptr<const Snapshot> CatalogStore::snapshot() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_;
}

void CatalogStore::Commit(const std::function<void(const Snapshot&, stored::Edit&)>& describe) {
  const std::lock_guard commit_lock(commit_mutex_);
  Snapshot next = *snapshot();
  stored::Edit edit;
  describe(next, edit);
  if (edit.changes().empty()) return;
  // What cannot be read back and applied must never reach the log, or no later start could get past it.
  const std::string record = edit.SerializeAsString();
  if (!edit.ParseFromString(record)) Fail(ErrorCode::kSyntax, "A name is not UTF-8 text");
  Apply(edit, next);
  journal_->Append(record);
  {
    const std::lock_guard lock(snapshot_mutex_);
    snapshot_ = std::make_shared<const Snapshot>(std::move(next));
  }
  try {
    if (journal_->WantsCheckpoint()) CheckpointLocked();
  } catch (const std::exception& error) {
    LogWarning("A checkpoint failed: {}", error.what());
  }
}

void CatalogStore::Checkpoint() {
  const std::lock_guard lock(commit_mutex_);
  CheckpointLocked();
}

void CatalogStore::CheckpointLocked() { journal_->Checkpoint(ImageOf(*snapshot()).SerializeAsString()); }

void CatalogStore::CreateDatabase(const std::string& name, bool if_not_exists) {
  CheckName(name);
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (now.databases.Find(name) == nullptr) return edit.add_changes()->mutable_create_database()->set_name(name);
    if (!if_not_exists) Fail(ErrorCode::kDatabaseExists, "Can't create database '{}'; database exists", name);
  });
}

void CatalogStore::DropDatabase(const std::string& name, bool if_exists) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (now.databases.Find(name) != nullptr) return edit.add_changes()->mutable_drop_database()->set_name(name);
    if (!if_exists)
      Fail(ErrorCode::kNoDatabaseToDrop, "Can't drop database '{}'; database doesn't exist", Abbreviate(name));
  });
}

void CatalogStore::CreateTable(const TableName& name, const TableDef& table, const FieldSet& array_fields,
                               bool if_not_exists) {
  CheckName(name.table);
  for (const ColumnDef& column : table.columns) CheckName(column.name);
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (now.Database(name.database).tables.Find(name.table) == nullptr) {
      RecordTable(name, table, edit);
      RecordArrayFields(name, array_fields, edit);
    } else if (!if_not_exists) {
      Fail(ErrorCode::kTableExists, "Table '{}' already exists", name.table);
    }
  });
}

void CatalogStore::DropTable(const TableName& name, bool if_exists) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    const DatabaseDef* database = now.databases.Find(name.database);
    if (database != nullptr && database->tables.Find(name.table) != nullptr) {
      stored::DropTable& drop = *edit.add_changes()->mutable_drop_table();
      drop.set_database(name.database);
      drop.set_name(name.table);
    } else if (!if_exists) {
      Fail(ErrorCode::kNoTableToDrop, "Unknown table '{}.{}'", Abbreviate(name.database), Abbreviate(name.table));
    }
  });
}

void CatalogStore::CreateCatalog(const std::string& name, const Properties& properties, const std::string& comment,
                                 bool if_not_exists) {
  CheckName(name);
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (now.catalogs.Find(name) == nullptr) return RecordCatalog(name, properties, comment, edit);
    if (!if_not_exists) Fail(ErrorCode::kDatabaseExists, "Catalog '{}' already exists", name);
  });
}

void CatalogStore::DropCatalog(const std::string& name, bool if_exists) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (now.catalogs.Find(name) != nullptr) return edit.add_changes()->mutable_drop_catalog()->set_name(name);
    if (!if_exists)
      Fail(ErrorCode::kNoDatabaseToDrop, "Can't drop catalog '{}'; catalog doesn't exist", Abbreviate(name));
  });
}

void CatalogStore::ReplaceProperties(const TableName& name, const Properties& old, const Properties& properties) {
  const auto check_unchanged = [&](const Properties& current) {
    if (current != old) Fail(ErrorCode::kOther, "The properties were changed meanwhile; try again");
  };
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (name.table.empty()) {
      check_unchanged(now.Catalog(name.catalog).properties);
      return RecordCatalog(name.catalog, properties, now.Catalog(name.catalog).comment, edit);
    }
    const TableDef& table = *now.Table(name.database, name.table);
    check_unchanged(table.properties);
    RecordTable(name, {table.columns, properties, table.comment}, edit);
  });
}

void CatalogStore::AddArrayFields(const TableName& name, const FieldSet& fields) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (name.catalog.empty()) now.Table(name.database, name.table);
    if (!std::ranges::includes(now.ArrayFields(name), fields)) RecordArrayFields(name, fields, edit);
  });
}

void CatalogStore::AddBackends(const std::vector<Address>& addresses) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    int64_t id = now.next_id;
    for (const Address& address : addresses) {
      if (FindBackend(now, address) != nullptr || std::ranges::count(addresses, address) > 1) {
        Fail(ErrorCode::kOther, "Backend {} already exists", address.ToString());
      }
      RecordBackend({id++, address}, *edit.add_changes()->mutable_add_backend());
    }
    edit.add_changes()->set_next_id(id);
  });
}

void CatalogStore::DropBackends(const std::vector<Address>& addresses) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    for (const Address& address : addresses) {
      const BackendDef* backend = FindBackend(now, address);
      if (backend == nullptr) Fail(ErrorCode::kOther, "Backend {} does not exist", address.ToString());
      RecordBackend(*backend, *edit.add_changes()->mutable_drop_backend());
    }
  });
}

}  // namespace trawl::fe
