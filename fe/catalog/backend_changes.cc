// The CatalogStore's changes to the list of backends.

#include <algorithm>

#include "fe/catalog/catalog_store.h"
#include "fe/catalog/edits.h"

namespace trawl::fe {
namespace {

const BackendDef& BackendAt(const Snapshot& snapshot, const Address& address) {
  const auto found = std::ranges::find(snapshot.backends, address, &BackendDef::heartbeat);
  if (found == snapshot.backends.end()) Fail(ErrorCode::kOther, "Backend {} does not exist", address.ToString());
  return *found;
}

}  // namespace

void CatalogStore::AddBackends(const std::vector<Address>& addresses) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    int64_t id = now.next_id;
    for (const Address& address : addresses) {
      if (std::ranges::count(now.backends, address, &BackendDef::heartbeat) + std::ranges::count(addresses, address) >
          1)
        Fail(ErrorCode::kOther, "Backend {} already exists", address.ToString());
      RecordBackend({id++, address}, *edit.add_changes()->mutable_add_backend());
    }
    edit.add_changes()->set_next_id(id);
  });
}

void CatalogStore::DropBackends(const std::vector<Address>& addresses) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    for (const Address& address : addresses) {
      const BackendDef& backend = BackendAt(now, address);
      if (const TabletDef* tablet = now.TabletOn(backend.id)) {
        Fail(ErrorCode::kOther,
             "Backend {} holds a replica of tablet {}; ALTER SYSTEM DECOMMISSION BACKEND moves its replicas, and then "
             "drops it",
             address.ToString(), tablet->id);
      }
      RecordBackend(backend, *edit.add_changes()->mutable_drop_backend());
    }
  });
}

void CatalogStore::SetLeaving(const std::vector<Address>& addresses, bool is_leaving) {
  Commit([&](const Snapshot& now, stored::Edit& edit) {
    for (const Address& address : addresses)
      RecordBackend({BackendAt(now, address).id, address, is_leaving}, *edit.add_changes()->mutable_replace_backend());
    const size_t staying = std::ranges::count_if(now.backends, [&](const BackendDef& backend) {
      return !backend.is_leaving && std::ranges::count(addresses, backend.heartbeat) == 0;
    });
    now.olap_tables.ForEach([&](int64_t, const OlapTablePtr& table) {
      if (!is_leaving || table->replicas <= staying) return;
      Fail(ErrorCode::kOther, "A table has {} replicas, and only {} backends would be left to hold them; add one first",
           table->replicas, staying);
    });
  });
}

}  // namespace trawl::fe
