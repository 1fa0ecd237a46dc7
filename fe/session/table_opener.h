#pragma once

#include <memory>

#include "fe/es/es_table.h"
#include "fe/es/metadata_sync.h"

namespace trawl::fe {

// Makes tables of names, for one statement. `query` outlives them.
class TableOpener {
 public:
  TableOpener(CatalogStore& catalog, MetadataSync& sync, const QueryState& query)
      : catalog_(catalog), sync_(sync), query_(query) {}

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

  CatalogStore& catalog_;
  MetadataSync& sync_;
  const QueryState& query_;
};

}  // namespace trawl::fe
