#include "fe/session/table_opener.h"

#include <algorithm>

#include "fe/es/asker.h"

namespace trawl::fe {
namespace {

constexpr std::chrono::minutes kSyncCatalogTablesFor{10};

}  // namespace

TableDef TableOpener::Define(const TableName& name) const {
  const std::shared_ptr<const Snapshot> snapshot = catalog_.snapshot();
  if (name.catalog.empty()) return *snapshot->Table(name.database, name.table);
  TableDef table{{}, snapshot->Catalog(name.catalog).properties};
  table.properties.erase("type");
  table.properties["index"] = name.table;
  return table;
}

EsTableState TableOpener::Locate(const TableName& name, const TableDef& table) const {
  EsTableState state{name.table, sync_.OptionsOf(table.properties, false), table.columns};
  state.cluster = sync_.ClusterFor(state.options);
  state.index = state.cluster->Index(state.options.index, {});
  state.query = query_.get();
  return state;
}

void TableOpener::Refresh(EsTableState& state) const {
  const Asker asker = state.cluster->MakeAsker(*query_);
  state.layout = state.cluster->CurrentLayout(asker, *state.index);
  if (state.declared.empty()) state.array_fields = state.index->ArrayFields(asker, *state.layout);
}

std::shared_ptr<const EsTable> TableOpener::Open(const TableName& name, ReadSettings settings) const {
  EsTableState state = Locate(name, Define(name));
  state.settings = std::move(settings);
  Refresh(state);
  if (!name.catalog.empty()) state.cluster->Index(state.options.index, kSyncCatalogTablesFor);
  // Once a column is an ARRAY it stays one, whatever a later sample shows.
  FieldSet known = catalog_.snapshot()->ArrayFields(name);
  if (!std::ranges::includes(known, state.array_fields)) leader_.AddArrayFields(name, state.array_fields, query_);
  state.array_fields.merge(known);
  return std::make_shared<const EsTable>(std::move(state));
}

std::shared_ptr<const EsTable> TableOpener::Try(const TableName& name, const TableDef& table) const {
  EsTableState state = Locate(name, table);
  state.index->ForgetArrayFields();
  try {
    Refresh(state);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUnknownTable) throw;
    throw Error(ErrorCode::kBadProperty, error.what());
  }
  if (state.layout->definitions->indices.empty()) {
    Fail(ErrorCode::kBadProperty, "No index matches '{}' on {}", state.options.index,
         state.options.connection.hosts[0]);
  }
  return std::make_shared<const EsTable>(std::move(state));
}

std::shared_ptr<const EsTable> TableOpener::OpenAsLastSeen(const TableName& name) const {
  EsTableState state = Locate(name, Define(name));
  state.layout = state.index->last_sync().layout;
  state.array_fields = catalog_.snapshot()->ArrayFields(name);
  return state.layout ? std::make_shared<const EsTable>(std::move(state)) : nullptr;
}

}  // namespace trawl::fe
