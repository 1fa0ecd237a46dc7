#pragma once

#include <memory>

#include "fe/es/es_table.h"
#include "fe/session/services.h"

namespace trawl::fe {

// Makes tables of names, for one statement. `query` and `services` outlive them.
class TableOpener {
 public:
  TableOpener(const Services& services, std::shared_ptr<QueryState> query)
      : catalog_(services.catalog), sync_(services.sync), leader_(services.leader), query_(std::move(query)) {}

  // Its definition; for a table of a catalog, one that says the same.
  TableDef Define(const TableName& name) const;

  // The table as a search that began now would see it.
  std::shared_ptr<const EsTable> Open(const TableName& name, ReadSettings settings = {}) const;
  // The same for a table that is yet to be created. Fails unless its index exists.
  std::shared_ptr<const EsTable> Try(const TableName& name, const TableDef& table) const;
  // The table as of its last sync, with no request; null if there was none.
  std::shared_ptr<const EsTable> OpenAsLastSeen(const TableName& name) const;

 private:
  EsTableState Locate(const TableName& name, const TableDef& table) const;
  void Refresh(EsTableState& state) const;

  const CatalogStore& catalog_;
  MetadataSync& sync_;
  LeaderClient& leader_;
  const std::shared_ptr<QueryState> query_;
};

}  // namespace trawl::fe
