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
  void PutView(const TableName& name, const ViewDef& view, bool replaces, bool if_not_exists);
  void DropTable(const TableName& name, bool if_exists, bool is_view = false);
  // Each from its first name to its second, in turn.
  void RenameTables(const std::vector<std::pair<TableName, TableName>>& renames);
  void CreateCatalog(const std::string& name, const Properties& properties, const std::string& comment,
                     bool if_not_exists);
  void DropCatalog(const std::string& name, bool if_exists);
  // Of a catalog, if `name` has no table. Fails if they are no longer `old`.
  void ReplaceProperties(const TableName& name, const Properties& old, const Properties& properties);
  void AddArrayFields(const TableName& name, const FieldSet& fields);
  void AddBackends(const std::vector<Address>& addresses);
  void DropBackends(const std::vector<Address>& addresses);

  // The first of so many ids in a row, which ascend from call to call and are never given again.
  int64_t NewIds(size_t count);
  int64_t ClusterId();

  // Its replicas exist.
  void CreateOlapTable(const TableName& name, const std::string& comment, const OlapTableDef& table,
                       bool if_not_exists);
  // The caller of these two holds the table's lock. An empty label is none.
  void ReplaceOlapTable(const OlapTableDef& table);
  void Publish(int64_t table, int64_t version, const std::vector<int64_t>& tablets, const std::string& database,
               const std::string& label);
  void ForgetLabelsBefore(int64_t time);

  void Checkpoint();

 private:
  // `describe` checks the change against the newest snapshot, and writes it down.
  void Commit(const std::function<void(const Snapshot&, stored::Edit&)>& describe);
  void CheckpointLocked();

  std::mutex ids_mutex_;
  int64_t next_reserved_id_ = 0;     // guarded by ids_mutex_; ids are logged many at a time
  int64_t end_of_reserved_ids_ = 0;  // guarded by ids_mutex_

  std::mutex commit_mutex_;
  const std::unique_ptr<Journal> journal_;  // guarded by commit_mutex_
  mutable std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_;  // guarded by snapshot_mutex_
};

}  // namespace trawl::fe
