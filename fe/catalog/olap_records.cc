#include "fe/catalog/olap_records.h"

#include "core/base/error.h"

namespace trawl::fe {
namespace {

template <typename T, typename Field>
void Write(const std::vector<T>& items, Field* field) {
  field->Add(items.begin(), items.end());
}

template <typename T>
std::vector<T> Read(const google::protobuf::RepeatedField<T>& field) {
  return {field.begin(), field.end()};
}

std::vector<Value> ReadValues(const google::protobuf::RepeatedPtrField<std::string>& field) {
  std::vector<Value> values;
  for (const std::string& bytes : field) values.push_back(Value::FromBytes(bytes));
  return values;
}

}  // namespace

void RecordOlapTable(const OlapTableDef& table, stored::Edit& edit) {
  stored::PutOlapTable& put = *edit.add_changes()->mutable_put_olap_table();
  put.set_id(table.id);
  put.set_schema(table.schema->Encode());
  Write(table.distribution.partition_columns, put.mutable_partition_columns());
  Write(table.distribution.bucket_columns, put.mutable_bucket_columns());
  put.set_buckets(table.buckets);
  put.set_replicas(table.replicas);
  put.set_colocation_group(table.colocation_group);
  for (const std::vector<int64_t>& backends : table.colocation)
    Write(backends, put.add_colocation()->mutable_backends());
  for (const PartitionPtr& partition : table.partitions) {
    stored::PutOlapTable::Partition& record = *put.add_partitions();
    record.set_id(partition->id);
    record.set_name(partition->name);
    record.set_version_time(partition->version_time);
    for (const Value& value : partition->range.lower) record.add_lower(value.ToBytes());
    for (const Value& value : partition->range.upper) record.add_upper(value.ToBytes());
    for (const TabletDef& tablet : partition->tablets) {
      stored::PutOlapTable::Tablet& out = *record.add_tablets();
      out.set_id(tablet.id);
      out.set_version(tablet.version);
      Write(tablet.backends, out.mutable_backends());
    }
  }
}

OlapTableDef ReadOlapTable(const stored::PutOlapTable& record) {
  OlapTableDef table{record.id(),
                     std::make_shared<const olap::Schema>(olap::Schema::Decode(record.schema())),
                     {Read(record.partition_columns()), Read(record.bucket_columns())},
                     record.buckets(),
                     record.replicas(),
                     record.colocation_group()};
  for (const stored::PutOlapTable::Tablet& bucket : record.colocation())
    table.colocation.push_back(Read(bucket.backends()));
  for (const stored::PutOlapTable::Partition& in : record.partitions()) {
    PartitionDef partition{in.id(), in.name(), {ReadValues(in.lower()), ReadValues(in.upper())}, {}, in.version_time()};
    for (const stored::PutOlapTable::Tablet& tablet : in.tablets())
      partition.tablets.push_back({tablet.id(), Read(tablet.backends()), tablet.version()});
    if (partition.tablets.empty()) Fail(ErrorCode::kOther, "The metadata holds a partition with no tablets");
    table.partitions.push_back(std::make_shared<const PartitionDef>(std::move(partition)));
  }
  return table;
}

}  // namespace trawl::fe
