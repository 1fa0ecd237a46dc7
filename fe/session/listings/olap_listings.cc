#include <algorithm>
#include <optional>

#include "core/column/format.h"
#include "fe/olap/partition_definition.h"
#include "fe/olap/table_sql.h"
#include "fe/session/listings/listings.h"

namespace trawl::fe {
namespace {

OlapTablePtr TableOf(const ListingRequest& request) {
  const TableName name = request.session.TableNamed(request.show.name);
  request.access.RequireSight(name);
  return request.services.catalog.snapshot()->OlapTable(name);
}

}  // namespace

olap::ReplicaStatus TotalOf(const std::vector<PartitionPtr>& partitions, const ReplicaTracker& tracker) {
  olap::ReplicaStatus total;
  ForEachTablet(partitions, [&](const TabletDef& tablet) {
    const olap::ReplicaStatus status = tracker.StatusOf(tablet);
    total.version = std::max(total.version, tablet.version);
    total.rows += status.rows;
    total.bytes += status.bytes;
  });
  return total;
}

Listing ListPartitions(const ListingRequest& request) {
  Listing listing{{{"PartitionId", kBigInt},
                   {"PartitionName", kString},
                   {"VisibleVersion", kBigInt},
                   {"VisibleVersionTime", kDateTime},
                   {"State", kString},
                   {"PartitionKey", kString},
                   {"Range", kString},
                   {"DistributionKey", kString},
                   {"Buckets", kInt},
                   {"ReplicationNum", kInt},
                   {"DataSize", kBigInt},
                   {"RowCount", kBigInt}}};
  const OlapTablePtr table = TableOf(request);
  request.services.olap.tracker.RefreshAll();
  const auto& [partition_columns, bucket_columns] = table->distribution;
  for (const PartitionPtr& partition : table->Partitions(request.show.partitions)) {
    const olap::ReplicaStatus total = TotalOf({partition}, request.services.olap.tracker);
    listing.rows.push_back(
        {Value::Integer(partition->id), Text(partition->name), Value::Integer(total.version),
         WallClock(partition->version_time, request.session), Text("NORMAL"),
         Text(ColumnListSql(*table->schema, partition_columns, false)),
         Text(partition_columns.empty() ? "" : RangeSql(partition->range, *table)),
         Text(bucket_columns.empty() ? "RANDOM" : ColumnListSql(*table->schema, bucket_columns, false)),
         Value::Integer(partition->tablets.size()), Value::Integer(table->replicas), Value::Integer(total.bytes),
         Value::Integer(total.rows)});
  }
  return listing;
}

Listing ListTablets(const ListingRequest& request) {
  Listing listing{{{"TabletId", kBigInt},
                   {"BackendId", kBigInt},
                   {"PartitionName", kString},
                   {"Bucket", kInt},
                   {"Version", kBigInt},
                   {"VisibleVersion", kBigInt},
                   {"DataSize", kBigInt},
                   {"RowCount", kBigInt},
                   {"State", kString},
                   {"VersionCount", kBigInt}}};
  const OlapTablePtr table = TableOf(request);
  request.services.olap.tracker.RefreshAll();
  listing.rows = DescribeReplicas(table->Partitions(request.show.partitions), request.services);
  return listing;
}

std::vector<std::vector<Value>> DescribeReplicas(const std::vector<PartitionPtr>& partitions,
                                                 const Services& services) {
  std::vector<std::vector<Value>> rows;
  const ReplicaTracker& tracker = services.olap.tracker;
  const std::vector<Backend> live = services.membership.Live();
  for (const PartitionPtr& partition : partitions) {
    for (const TabletDef& tablet : partition->tablets) {
      for (const int64_t backend : tablet.backends) {
        const std::optional<olap::ReplicaStatus> status = tracker.Find(backend, tablet.id);
        const auto number = [&](int64_t olap::ReplicaStatus::*member) {
          return status ? Value::Integer(*status.*member) : Value();
        };
        const bool is_alive = std::ranges::count(live, backend, &Backend::id) > 0 && tracker.HasListed(backend);
        rows.push_back({Value::Integer(tablet.id), Value::Integer(backend), Text(partition->name),
                        Value::Integer(&tablet - partition->tablets.data()), number(&olap::ReplicaStatus::version),
                        Value::Integer(tablet.version), number(&olap::ReplicaStatus::bytes),
                        number(&olap::ReplicaStatus::rows),
                        Text(!is_alive                                     ? "DEAD"
                             : status && status->is_damaged                ? "DAMAGED"
                             : status && status->version >= tablet.version ? "NORMAL"
                                                                           : "CLONE"),
                        number(&olap::ReplicaStatus::rowsets)});
      }
    }
  }
  return rows;
}

Listing ListIndexes(const ListingRequest& request) {
  Listing listing{{{"Table", kString},
                   {"Non_unique", kInt},
                   {"Key_name", kString},
                   {"Seq_in_index", kInt},
                   {"Column_name", kString},
                   {"Collation", kString},
                   {"Cardinality", kBigInt},
                   {"Sub_part", kBigInt},
                   {"Packed", kString},
                   {"Null", kString},
                   {"Index_type", kString},
                   {"Comment", kString},
                   {"Index_comment", kString}}};
  const TableName name = request.session.TableNamed(request.show.name);
  request.access.RequireSight(name);
  if (name.database == kSystemDatabase) return listing;
  if (const OlapTablePtr table = request.services.catalog.snapshot()->FindOlapTable(name))
    listing.rows = DescribeIndexes(name.table, *table->schema);
  return listing;
}

std::vector<std::vector<Value>> DescribeIndexes(const std::string& table, const olap::Schema& schema) {
  std::vector<std::vector<Value>> rows;
  std::vector<olap::IndexDef> indexes = schema.indexes;
  if (schema.has_unique_key()) indexes.insert(indexes.begin(), {0, "PRIMARY", schema.key});
  for (const olap::IndexDef& index : indexes) {
    const std::vector<olap::ColumnId> held = index.held_columns();
    for (size_t i = 0; i < held.size(); ++i) {
      const ColumnDef& column = schema.Column(held[i]).def;
      const bool is_sorted = i < index.columns.size();
      rows.push_back({Text(table),
                      Value::Integer(index.id != 0 ? 1 : 0),
                      Text(index.name),
                      Value::Integer(i + 1),
                      Text(column.name),
                      is_sorted ? Text("A") : Value(),
                      {},
                      {},
                      {},
                      Text(column.nullable ? "YES" : ""),
                      Text(index.id != 0 ? "LOCAL" : "KEY"),
                      Text(is_sorted ? "" : "INCLUDE"),
                      Text(index.comment)});
    }
  }
  return rows;
}

}  // namespace trawl::fe
