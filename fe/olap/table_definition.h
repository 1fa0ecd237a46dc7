#pragma once

#include "fe/binder/environment.h"
#include "fe/catalog/catalog_store.h"
#include "fe/cluster/backend.h"
#include "fe/sql/olap_ast.h"

namespace trawl::fe {

// Turns DDL into the definition of a table: it checks it, gives ids, and places tablets on the backends. It logs
// nothing. What it is given outlives it.
class TableDefiner {
 public:
  TableDefiner(CatalogStore& catalog, const std::vector<Backend>& backends, const Environment& environment);

  OlapTableDef Define(const TableName& name, const sql::CreateOlapTable& create) const;
  OlapTableDef DefineLike(const TableName& name, const OlapTableDef& model) const;

  void Alter(const sql::TableChange& change, OlapTableDef& table) const;

 private:
  void Complete(const std::string& database, OlapTableDef& table) const;
  std::vector<int64_t> BackendsOf(size_t position, size_t replicas) const;
  void Place(std::vector<PartitionDef> partitions, size_t buckets, OlapTableDef& table) const;

  CatalogStore& catalog_;
  std::vector<int64_t> live_;  // these two lack the backends that are leaving
  std::vector<int64_t> dead_;
  const Environment& environment_;
};

}  // namespace trawl::fe
