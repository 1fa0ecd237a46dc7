#pragma once

#include <memory>
#include <mutex>

#include "fe/catalog/snapshot.h"
#include "fe/journal/journal.h"

namespace trawl::stored {
class Edit;
}

namespace trawl::fe {

// The catalog and its journal. A change has been checked, and is durable, when its call returns. Thread-safe.
class CatalogStore {
 public:
  // Replays the journal.
  explicit CatalogStore(std::unique_ptr<Journal> journal);

  std::shared_ptr<const Snapshot> snapshot() const;

  void CreateDatabase(const std::string& name, bool if_not_exists);
  void DropDatabase(const std::string& name, bool if_exists);
  void CreateTable(const TableName& name, const TableDef& table, const FieldSet& array_fields, bool if_not_exists);
  void DropTable(const TableName& name, bool if_exists);
  void CreateCatalog(const std::string& name, const Properties& properties, const std::string& comment,
                     bool if_not_exists);
  void DropCatalog(const std::string& name, bool if_exists);
  // Of a catalog, if `name` has no table. Fails if they are no longer `old`.
  void ReplaceProperties(const TableName& name, const Properties& old, const Properties& properties);
  void AddArrayFields(const TableName& name, const FieldSet& fields);
  void AddBackends(const std::vector<Address>& addresses);
  void DropBackends(const std::vector<Address>& addresses);

  void Checkpoint();

 private:
  // `describe` checks the change against the newest snapshot, and writes it down.
  void Commit(const std::function<void(const Snapshot&, stored::Edit&)>& describe);
  void CheckpointLocked();

  std::mutex commit_mutex_;
  const std::unique_ptr<Journal> journal_;  // guarded by commit_mutex_
  mutable std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_;  // guarded by snapshot_mutex_
};

}  // namespace trawl::fe
