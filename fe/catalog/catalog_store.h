#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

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
  // Applies what other frontends have logged. It then has all that was acknowledged before the call.
  void CatchUp();
  // This frontend's, as far as it knows. In any term but 0, it has applied all that came before.
  Term term() const { return term_; }
  // Whether it has led without a break since it saw that term, and until some moment of this call.
  bool StillLeads(Term term);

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
  // `change` is given the position of each name in turn, and its account if it has one. It leaves what is to be.
  void ChangeAccounts(const std::vector<AccountName>& names,
                      const std::function<void(size_t, std::optional<Account>&)>& change);

  void AddBackends(const std::vector<Address>& addresses);
  void DropBackends(const std::vector<Address>& addresses);
  void SetLeaving(const std::vector<Address>& addresses, bool is_leaving);

  // The first of so many ids in a row, which ascend from call to call and are never given again.
  int64_t NewIds(size_t count);
  // One above those that have been given, and not above any that will be.
  int64_t PeekId();
  int64_t ClusterId();

  // These four rest on what the caller has seen and done since it read `term`, so they fail if that has ended.
  // Its replicas exist.
  void CreateOlapTable(const TableName& name, const std::string& comment, const OlapTableDef& table, bool if_not_exists,
                       Term term);
  // The caller of these three holds the tables' locks. An empty label is none.
  void ReplaceOlapTable(const OlapTableDef& table, Term term);
  void MoveReplicas(const ReplicaMove& move, Term term);
  void Publish(int64_t table, int64_t version, const std::vector<int64_t>& tablets, const std::string& database,
               const std::string& label, Term term);

  void ForgetLabelsBefore(int64_t time);

  void Checkpoint();

 private:
  // `describe` checks the change against the newest snapshot, and writes it down.
  void Commit(const std::function<void(const Snapshot&, stored::Edit&)>& describe,
              std::optional<Term> term = std::nullopt);
  void Replace(Snapshot next);
  void CheckpointLocked();

  std::mutex ids_mutex_;
  int64_t next_reserved_id_ = 0;     // guarded by ids_mutex_; ids are logged many at a time
  int64_t end_of_reserved_ids_ = 0;  // guarded by ids_mutex_

  Term term_of_reserved_ids_ = 0;  // guarded by ids_mutex_
  std::mutex commit_mutex_;
  const std::unique_ptr<Journal> journal_;   // guarded by commit_mutex_
  std::atomic<Term> term_ = 0;               // written under commit_mutex_
  std::atomic<uint64_t> replays_begun_ = 0;  // likewise
  uint64_t replays_ended_ = 0;               // guarded by commit_mutex_
  DeferredFailure last_replay_;              // guarded by commit_mutex_
  mutable std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<const Snapshot>();  // guarded by snapshot_mutex_
};

}  // namespace trawl::fe
