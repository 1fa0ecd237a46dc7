#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "core/es/scan.h"
#include "fe/binder/table.h"
#include "fe/cluster/backend.h"
#include "fe/es/properties.h"
#include "fe/es/remote_cluster.h"
#include "fe/es/scan_budget.h"

namespace trawl::fe {

enum class CacheUse : uint8_t { kNever, kByCost, kWhereExact };

// What a statement's session has to say about reading.
struct ReadSettings {
  std::string time_zone;
  bool pushes_down = true;
  std::optional<es::ReadPath> forced_path;
  std::vector<Backend> backends;  // the live ones
  CacheUse cache_use = CacheUse::kNever;
  bool is_only_shown = false;               // by EXPLAIN
  std::shared_ptr<ScanBudget> scan_budget;  // null for no cap
};

// A table's definition and its indices, as of the start of one statement. `query` outlives it.
struct EsTableState {
  std::string name;
  EsOptions options;
  std::vector<ColumnDef> declared;  // empty if the columns are inferred
  FieldSet array_fields;
  std::shared_ptr<RemoteCluster> cluster;
  std::shared_ptr<RemoteIndex> index;
  std::shared_ptr<const Layout> layout;
  ReadSettings settings;
  const QueryState* query;
  std::chrono::steady_clock::time_point opened = std::chrono::steady_clock::now();  // before `layout` was asked for

  Asker MakeAsker() const;
  // The field behind a column in one index.
  es::Field FieldOf(const std::string& column, const Layout::Index& in) const;
};

class EsTable final : public Table {
 public:
  explicit EsTable(EsTableState state) : state_(std::move(state)) {}

  const std::vector<ColumnDef>& columns() const override;
  std::optional<ColumnDef> FindColumn(const std::string& name) const override;
  es::Members MembersOf(const std::string& column) const override;
  bool is_live() const override { return true; }
  ScanPlan PlanScan(const ScanRequest& request) const override;
  TableEstimate Estimate(const ScanRequest& request) const override;

  // A column, or a member of a `nested` one, by its dotted name.
  std::optional<ColumnDef> FindColumnOrMember(const std::string& name) const;

  // For DESCRIBE: the column's types in the mappings, and whether filters on it reach the server.
  std::string MappingTypes(const ColumnDef& column) const;
  std::string FilterPushdown(const ColumnDef& column) const;

  // Whether the column's type was inferred, and so may become an ARRAY.
  bool IsInferred(const std::string& column) const;

  // Fails if an index has been deleted and made again since the table was opened. Requests go by name, so scans may
  // then have read the new one by the old one's shards, mapping and cached blocks.
  void CheckNotReplaced() const;

  // Learns now what the first queries would otherwise have to.
  void WarmUp() const;

  const EsTableState& state() const { return state_; }

 private:
  const Schema& schema() const { return state_.layout->definitions->schema; }
  std::optional<Type> PinnedType(const std::string& field) const;
  ColumnDef Infer(const std::string& field) const { return Infer(field, schema().fields().at(field).type); }
  ColumnDef Infer(const std::string& field, Type type) const;

  const EsTableState state_;
  mutable std::vector<ColumnDef> inferred_;  // made when first wanted, as most statements name a few columns
};

}  // namespace trawl::fe
