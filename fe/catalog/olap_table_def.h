#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/olap/distribution.h"

namespace trawl::fe {

struct TabletDef {
  int64_t id = 0;
  std::vector<int64_t> backends;  // of its replicas
  int64_t version = 0;            // the one that reads see; 0 until it is first written
};

struct PartitionDef {
  int64_t id = 0;
  std::string name;
  olap::KeyRange range;
  std::vector<TabletDef> tablets;  // by bucket, with ascending ids
  int64_t version_time = 0;        // of its last write, in seconds since 1970
};

using PartitionPtr = std::shared_ptr<const PartitionDef>;

// One backend takes another's place among the replicas of a tablet, or of a bucket of a colocation group.
struct ReplicaMove {
  std::vector<int64_t> tables;  // ascending: the tablet's, or all of the group's
  int64_t tablet = 0;           // 0 for a bucket
  size_t bucket = 0;
  int64_t from = 0;
  int64_t to = 0;

  // For a tablet of one of the tables, and its bucket.
  bool Covers(const TabletDef& other, size_t of_bucket) const {
    return tablet != 0 ? other.id == tablet : of_bucket == bucket;
  }
};

// A table that the backends store. One that is not partitioned has one partition.
struct OlapTableDef {
  int64_t id = 0;
  std::shared_ptr<const olap::Schema> schema;
  olap::Distribution distribution;
  size_t buckets = 0;  // of a new partition
  size_t replicas = 0;
  std::string colocation_group;                  // empty for none
  std::vector<std::vector<int64_t>> colocation;  // the group's backends, by bucket
  std::vector<PartitionPtr> partitions;          // by range

  // Names match without regard to case. `FindPartition` gives null where `Partitions` fails.
  PartitionPtr FindPartition(std::string_view name) const;
  // In the table's order; all of them if no names are given.
  std::vector<PartitionPtr> Partitions(const std::vector<std::string>& names) const;

  // `tablets` ascend.
  void Publish(const std::vector<int64_t>& tablets, int64_t version, int64_t time);
  void Move(const ReplicaMove& move);
};

using OlapTablePtr = std::shared_ptr<const OlapTableDef>;

template <typename Visit>
void ForEachTablet(const std::vector<PartitionPtr>& partitions, Visit visit) {
  for (const PartitionPtr& partition : partitions) {
    for (const TabletDef& tablet : partition->tablets) visit(tablet);
  }
}

}  // namespace trawl::fe
