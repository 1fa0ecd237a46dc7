#include "fe/catalog/catalog_store.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "fe/catalog/edits.h"

namespace trawl::fe {

CatalogStore::CatalogStore(std::unique_ptr<Journal> journal) : journal_(std::move(journal)) { CatchUp(); }

// Callers that wait together share one replay, which began after they all had come.
void CatalogStore::CatchUp() {
  const uint64_t begun_before = replays_begun_;
  const std::lock_guard lock(commit_mutex_);
  if (replays_ended_ <= begun_before) {
    ++replays_begun_;
    (last_replay_ = {}).Try([&] {
      journal_->Replay([&](std::string_view record, bool is_image) {
        stored::Edit edit;
        if (!edit.ParseFromArray(record.data(), static_cast<int>(record.size())))
          Fail(ErrorCode::kOther, "A metadata record cannot be read");
        Snapshot next = is_image ? Snapshot() : *snapshot();
        Apply(edit, next);
        Replace(std::move(next));
      });
    });
    term_ = journal_->term();
    ++replays_ended_;
  }
  last_replay_.Rethrow();
}

bool CatalogStore::StillLeads(Term term) {
  bool leads = false;
  IgnoringFailure([&] {
    CatchUp();
    leads = term != 0 && term == term_;
  });
  return leads;
}

void CatalogStore::Replace(Snapshot next) {
  auto replaced = std::make_shared<const Snapshot>(std::move(next));
  const std::lock_guard lock(snapshot_mutex_);
  snapshot_.swap(replaced);
}

std::shared_ptr<const Snapshot> CatalogStore::snapshot() const {
  const std::lock_guard lock(snapshot_mutex_);
  return snapshot_;
}

void CatalogStore::Commit(const std::function<void(const Snapshot&, stored::Edit&)>& describe,
                          std::optional<Term> term) {
  const std::lock_guard commit_lock(commit_mutex_);
  const absl::Cleanup note_term = [&] { term_ = journal_->term(); };
  if (term && term != journal_->term()) FailNotLeader();
  Snapshot next = *snapshot();
  stored::Edit edit;
  describe(next, edit);
  if (edit.changes().empty()) return;
  // What cannot be read back and applied must never reach the log, or no later start could get past it.
  const std::string record = edit.SerializeAsString();
  if (!edit.ParseFromString(record)) Fail(ErrorCode::kSyntax, "A name is not UTF-8 text");
  Apply(edit, next);
  journal_->Append(record);
  Replace(std::move(next));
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
    if (!now.IsNameFree(name, if_not_exists)) return;
    RecordTable(name, table, edit);
    RecordArrayFields(name, array_fields, edit);
  });
}

void CatalogStore::PutView(const TableName& name, const ViewDef& view, bool replaces, bool if_not_exists) {
  CheckName(name.table);
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    const auto* old = now.Database(name.database).tables.Find(name.table);
    if ((replaces && old != nullptr && (*old)->view) || now.IsNameFree(name, if_not_exists))
      RecordTable(name, {.view = view}, edit);
  });
}

void CatalogStore::DropTable(const TableName& name, bool if_exists, bool is_view) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    const DatabaseDef* database = now.databases.Find(name.database);
    if (database != nullptr && database->tables.Find(name.table) != nullptr) {
      if (now.Table(name.database, name.table)->view.has_value() != is_view)
        Fail(ErrorCode::kNoTableToDrop, "'{}' is {}", name.table,
             is_view ? "a table; write DROP TABLE" : "a view; write DROP VIEW");
      RecordName(name, *edit.add_changes()->mutable_drop_table());
    } else if (!if_exists) {
      Fail(ErrorCode::kNoTableToDrop, "Unknown table '{}.{}'", Abbreviate(name.database), Abbreviate(name.table));
    }
  });
}

void CatalogStore::RenameTables(const std::vector<std::pair<TableName, TableName>>& renames) {
  Commit([&](Snapshot so_far, stored::Edit& edit) {
    for (const auto& [from, to] : renames) {
      CheckName(to.table);
      const OlapTablePtr table = so_far.FindOlapTable(from);
      so_far.IsNameFree(to, false);
      if (table && !table->colocation_group.empty() && from.database != to.database)
        Fail(ErrorCode::kNotSupported, "A colocated table cannot move to another database");
      stored::Edit step;
      stored::RenameTable& rename = *step.add_changes()->mutable_rename_table();
      RecordName(from, *rename.mutable_from());
      RecordName(to, *rename.mutable_to());
      Apply(step, so_far);
      edit.MergeFrom(step);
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

void CatalogStore::ChangeAccounts(const std::vector<AccountName>& names,
                                  const std::function<void(size_t, std::optional<Account>&)>& change) {
  Commit([&](Snapshot so_far, stored::Edit& edit) {
    for (size_t i = 0; i < names.size(); ++i) {
      const AccountPtr old = so_far.FindAccount(names[i]);
      std::optional<Account> account = old ? std::optional(*old) : std::nullopt;
      change(i, account);
      stored::Edit step;
      if (account) {
        RecordAccount(*account, *step.add_changes()->mutable_put_account());
      } else if (old) {
        RecordAccount({{names[i]}}, *step.add_changes()->mutable_drop_account());
      }
      Apply(step, so_far);
      edit.MergeFrom(step);
    }
  });
}

void CatalogStore::AddArrayFields(const TableName& name, const FieldSet& fields) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    if (name.catalog.empty()) now.Table(name.database, name.table);
    if (!std::ranges::includes(now.ArrayFields(name), fields)) RecordArrayFields(name, fields, edit);
  });
}

}  // namespace trawl::fe
