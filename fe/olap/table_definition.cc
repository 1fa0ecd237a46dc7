#include "fe/olap/table_definition.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/column/hash.h"
#include "core/olap/write.h"
#include "fe/olap/partition_definition.h"
#include "fe/olap/schema_definition.h"
#include "fe/olap/table_properties.h"

namespace trawl::fe {
namespace {

constexpr size_t kUsualReplicas = 3;
// More than one, so that tablets can spread when backends are added.
constexpr size_t kUsualBucketsPerBackend = 2;
constexpr size_t kMaxBuckets = 1024;
constexpr size_t kMaxNewTablets = 100'000;

// Rows with one key must meet in one tablet.
std::vector<olap::ColumnId> RoutingColumns(const olap::Schema& schema, const std::vector<std::string>& names,
                                           std::string_view clause) {
  std::vector<olap::ColumnId> ids = OrderedColumns(schema, names, clause);
  for (size_t i = 0; schema.has_unique_key() && i < ids.size(); ++i) {
    if (!schema.IsKey(ids[i]))
      Fail(ErrorCode::kSyntax, "Column '{}' is in {}, so it must be in the table's key", names[i], clause);
  }
  return ids;
}

void DropColumn(const sql::DropColumn& drop, const olap::Distribution& distribution, olap::Schema& schema) {
  if (drop.if_exists && schema.Find(drop.name) == nullptr) return;
  const olap::ColumnId id = schema.Named(drop.name).id;
  const auto check_not_in = [&](const std::vector<olap::ColumnId>& ids, const std::string& role) {
    if (std::ranges::count(ids, id) > 0)
      Fail(ErrorCode::kCannotDrop, "Column '{}' cannot be dropped: it is in {}", drop.name, role);
  };
  check_not_in(schema.key, "the key");
  check_not_in(distribution.partition_columns, "PARTITION BY");
  check_not_in(distribution.bucket_columns, "DISTRIBUTED BY");
  for (const olap::IndexDef& index : schema.indexes) check_not_in(index.held_columns(), "index " + index.name);
  if (schema.columns.size() == 1)
    Fail(ErrorCode::kCannotDrop, "A table's only column cannot be dropped; use DROP TABLE");
  std::erase_if(schema.columns, [&](const olap::TableColumn& column) { return column.id == id; });
}

void DropIndex(const sql::DropIndex& drop, olap::Schema& schema) {
  const auto is_named = [&](const olap::IndexDef& index) { return EqualsIgnoringCase(index.name, drop.name); };
  if (std::erase_if(schema.indexes, is_named) == 0 && !drop.if_exists)
    Fail(ErrorCode::kCannotDrop, "Can't DROP '{}'; there is no such index", Abbreviate(drop.name));
}

void CheckBuckets(size_t buckets) {
  if (buckets > kMaxBuckets) Fail(ErrorCode::kSyntax, "A partition has at most {} buckets", kMaxBuckets);
}

void CheckIsPartitioned(const OlapTableDef& table) {
  if (table.distribution.partition_columns.empty()) Fail(ErrorCode::kBadPartition, "The table has no PARTITION BY");
}

}  // namespace

TableDefiner::TableDefiner(CatalogStore& catalog, const std::vector<Backend>& backends, const Environment& environment)
    : catalog_(catalog), environment_(environment) {
  for (const Backend& backend : backends) {
    if (!backend.is_leaving) (backend.is_alive ? live_ : dead_).push_back(backend.id);
  }
}

OlapTableDef TableDefiner::Define(const TableName& name, const sql::CreateOlapTable& create) const {
  const TableProperties properties = ReadTableProperties(create.properties);
  olap::Schema schema = DefineSchema(create, environment_);
  schema.compression = properties.compression;
  for (const sql::IndexSpec& index : create.indexes) AddIndex(index, catalog_.NewIds(1), schema);
  olap::Distribution distribution{RoutingColumns(schema, create.partition_columns, "PARTITION BY"),
                                  RoutingColumns(schema, create.bucket_columns, "DISTRIBUTED BY")};
  if (schema.has_unique_key() && create.is_random)
    Fail(ErrorCode::kSyntax, "DISTRIBUTED BY RANDOM is for DUPLICATE tables only");
  if (schema.has_unique_key() && distribution.bucket_columns.empty()) distribution.bucket_columns = schema.key;

  OlapTableDef table{catalog_.NewIds(1),
                     std::make_shared<const olap::Schema>(std::move(schema)),
                     std::move(distribution),
                     create.buckets.value_or(0),
                     properties.replicas.value_or(0),
                     properties.colocation_group};
  Complete(name.database, table);
  Place(create.partition_columns.empty() ? std::vector<PartitionDef>{{0, name.table}}
                                         : DefinePartitions(create.partitions, table, environment_),
        table.buckets, table);
  return table;
}

OlapTableDef TableDefiner::DefineLike(const TableName& name, const OlapTableDef& model) const {
  OlapTableDef table = model;
  table.id = catalog_.NewIds(1);
  Complete(name.database, table);
  std::vector<PartitionDef> partitions;
  for (const PartitionPtr& partition : std::exchange(table.partitions, {}))
    partitions.push_back(
        {0, table.distribution.partition_columns.empty() ? name.table : partition->name, partition->range});
  Place(std::move(partitions), table.buckets, table);
  return table;
}

// Buckets and replicas that are 0 are the colocation group's, or else what suits the backends there are.
void TableDefiner::Complete(const std::string& database, OlapTableDef& table) const {
  if (live_.empty()) FailWithoutBackends();
  const OlapTablePtr partner = catalog_.snapshot()->ColocatedWith(database, table.colocation_group);
  if (table.buckets == 0)
    table.buckets = partner ? partner->buckets : std::min(kUsualBucketsPerBackend * live_.size(), kMaxBuckets);
  if (table.replicas == 0)
    table.replicas = partner ? partner->replicas : std::min(kUsualReplicas, live_.size() + dead_.size());
  CheckBuckets(table.buckets);
  if (table.colocation_group.empty()) return;

  const auto key_of = [](const OlapTableDef& one) { return one.schema->TypesOf(one.distribution.bucket_columns); };
  if (key_of(table).empty()) Fail(ErrorCode::kBadProperty, "'colocate_with' needs DISTRIBUTED BY HASH");
  if (partner &&
      (partner->buckets != table.buckets || partner->replicas != table.replicas || key_of(*partner) != key_of(table))) {
    Fail(ErrorCode::kBadProperty,
         "The tables of colocation group '{}' have {} buckets, {} replicas, and bucket columns of types ({})",
         table.colocation_group, partner->buckets, partner->replicas,
         JoinWith(key_of(*partner), ", ", std::mem_fn(&Type::ToString)));
  }
  table.colocation.resize(table.buckets);
  for (size_t bucket = 0; bucket < table.buckets; ++bucket) {
    table.colocation[bucket] = partner ? partner->colocation[bucket]
                                       : BackendsOf((HashBytes(table.colocation_group) >> 1) + bucket, table.replicas);
  }
}

// Neighbouring positions get neighbouring backends, so replicas, and first replicas, spread evenly. Dead backends make
// up the number, so that a table is not the less safe for having been created during an outage.
std::vector<int64_t> TableDefiner::BackendsOf(size_t position, size_t replicas) const {
  if (replicas > live_.size() + dead_.size() || olap::MajorityOf(replicas) > live_.size()) {
    Fail(ErrorCode::kBadProperty, "'replication_num' is {}, but {} backend{} alive, and no two replicas may share one",
         replicas, live_.size(), live_.size() == 1 ? " is" : "s are");
  }
  std::vector<int64_t> backends(replicas);
  for (size_t i = 0; i < replicas; ++i)
    backends[i] = i < live_.size() ? live_[(position + i) % live_.size()] : dead_[(position + i) % dead_.size()];
  return backends;
}

void TableDefiner::Place(std::vector<PartitionDef> partitions, size_t buckets, OlapTableDef& table) const {
  CheckBuckets(buckets);
  if (!table.colocation.empty() && buckets != table.buckets)
    Fail(ErrorCode::kSyntax, "Each partition of this colocated table has {} buckets", table.buckets);
  if (partitions.size() * buckets > kMaxNewTablets)
    Fail(ErrorCode::kNotSupported, "One statement may create at most {} tablets", kMaxNewTablets);
  int64_t id = catalog_.NewIds(partitions.size() * (buckets + 1));
  size_t position = RandomBits() >> 1;
  for (PartitionDef& partition : partitions) {
    partition.id = id++;
    for (size_t bucket = 0; bucket < buckets; ++bucket)
      partition.tablets.push_back(
          {id++, table.colocation.empty() ? BackendsOf(position++, table.replicas) : table.colocation[bucket]});
    table.partitions.push_back(std::make_shared<const PartitionDef>(std::move(partition)));
  }

  std::ranges::sort(table.partitions,
                    [](const PartitionPtr& a, const PartitionPtr& b) { return a->range.lower < b->range.lower; });
}

void TableDefiner::Alter(const sql::TableChange& change, OlapTableDef& table) const {
  olap::Schema schema = *table.schema;
  ++schema.version;
  Match(
      change, [&](const sql::AddColumn& add) { AddColumn(add, environment_, schema); },
      [&](const sql::DropColumn& drop) { DropColumn(drop, table.distribution, schema); },
      [&](const sql::IndexSpec& index) {
        if (!index.if_not_exists || schema.FindIndex(index.name) == nullptr)
          AddIndex(index, catalog_.NewIds(1), schema);
      },
      [&](const sql::DropIndex& drop) { DropIndex(drop, schema); },
      [&](const sql::AddPartitions& add) {
        CheckIsPartitioned(table);
        Place(DefinePartitions({add.partitions}, table, environment_), add.buckets.value_or(table.buckets), table);
      },
      [&](const sql::DropPartition& drop) {
        CheckIsPartitioned(table);
        if (!drop.if_exists || table.FindPartition(drop.name))
          std::erase(table.partitions, table.Partitions({drop.name})[0]);
      });
  if (!std::holds_alternative<sql::AddPartitions>(change) && !std::holds_alternative<sql::DropPartition>(change))
    table.schema = std::make_shared<const olap::Schema>(std::move(schema));
}

}  // namespace trawl::fe
