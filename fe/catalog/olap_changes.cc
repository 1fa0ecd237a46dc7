// The CatalogStore's changes to OLAP tables.

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/random.h"
#include "fe/catalog/catalog_store.h"
#include "fe/catalog/edits.h"
#include "fe/catalog/olap_records.h"

namespace trawl::fe {

int64_t CatalogStore::NewIds(size_t count) {
  constexpr int64_t kIdsAtOnce = 1000;
  const std::lock_guard lock(ids_mutex_);
  const auto wanted = static_cast<int64_t>(count);
  // Another leader may have given out greater ones meanwhile.
  if (const Term now = term(); next_reserved_id_ + wanted > end_of_reserved_ids_ || now != term_of_reserved_ids_) {
    int64_t first = 0;
    const auto reserve = [&](const Snapshot& before, stored::Edit& edit) {
      first = before.next_id;
      edit.add_changes()->set_next_id(first + wanted + kIdsAtOnce);
    };
    Commit(reserve, now);
    term_of_reserved_ids_ = now;
    next_reserved_id_ = first;
    end_of_reserved_ids_ = first + wanted + kIdsAtOnce;
  }
  return std::exchange(next_reserved_id_, next_reserved_id_ + wanted);
}

int64_t CatalogStore::PeekId() {
  const std::lock_guard lock(ids_mutex_);
  return term_of_reserved_ids_ == term() ? next_reserved_id_ : snapshot()->next_id;
}

int64_t CatalogStore::ClusterId() {
  if (snapshot()->cluster_id == 0) {
    Commit([](const Snapshot& now, stored::Edit& edit) {
      if (now.cluster_id == 0) edit.add_changes()->set_cluster_id(static_cast<int64_t>(RandomBits() >> 1 | 1));
    });
  }
  return snapshot()->cluster_id;
}

void CatalogStore::CreateOlapTable(const TableName& name, const std::string& comment, const OlapTableDef& table,
                                   bool if_not_exists, Term term) {
  CheckName(name.table);
  const auto describe = [&](const Snapshot& now, stored::Edit& edit) {
    if (!now.IsNameFree(name, if_not_exists)) return;
    const OlapTablePtr partner = now.ColocatedWith(name.database, table.colocation_group);
    if (partner && partner->colocation != table.colocation)
      Fail(ErrorCode::kOther, "Colocation group '{}' was created or moved meanwhile; try again",
           table.colocation_group);
    RecordOlapTable(table, edit);
    RecordTable(name, {{}, {}, comment, table.id}, edit);
  };
  Commit(describe, term);
}

void CatalogStore::ReplaceOlapTable(const OlapTableDef& table, Term term) {
  const auto describe = [&](const Snapshot& now, stored::Edit& edit) {
    now.OlapTable(table.id);
    RecordOlapTable(table, edit);
  };
  Commit(describe, term);
}

void CatalogStore::MoveReplicas(const ReplicaMove& move, Term term) {
  const auto is_its_group = [&](const std::vector<OlapTablePtr>& family) {
    return std::ranges::equal(family, move.tables, {}, &OlapTableDef::id);
  };
  const auto describe = [&](const Snapshot& now, stored::Edit& edit) {
    if (move.tablet == 0 && std::ranges::none_of(now.OlapFamilies(), is_its_group))
      Fail(ErrorCode::kOther, "A table has joined or left the colocation group meanwhile");
    stored::MoveReplicas& record = *edit.add_changes()->mutable_move_replicas();
    record.mutable_tables()->Add(move.tables.begin(), move.tables.end());
    record.set_tablet(move.tablet);
    record.set_bucket(move.bucket);
    record.set_from(move.from);
    record.set_to(move.to);
  };
  Commit(describe, term);
}

void CatalogStore::Publish(int64_t table, int64_t version, const std::vector<int64_t>& tablets,
                           const std::string& database, const std::string& label, Term term) {
  const auto describe = [&](const Snapshot& now, stored::Edit& edit) {
    now.OlapTable(table);
    const int64_t time = std::time(nullptr);
    if (!label.empty()) RecordLabel(database, label, time, edit);
    if (tablets.empty()) return;
    stored::Publish& publish = *edit.add_changes()->mutable_publish();
    publish.set_table(table);
    publish.set_version(version);
    publish.set_time(time);
    publish.mutable_tablets()->Add(tablets.begin(), tablets.end());
  };
  Commit(describe, term);
}

void CatalogStore::ForgetLabelsBefore(int64_t time) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    now.databases.ForEach([&](const std::string& name, const DatabaseDef& database) {
      database.labels.ForEach([&](const std::string& label, int64_t used) {
        if (used < time) RecordLabel(name, label, 0, edit);
      });
    });
  });
}

}  // namespace trawl::fe
