#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/column/type.h"

namespace trawl::rpc {

// What a backend says of itself at each heartbeat.
struct BackendStatus {
  std::string version;
  int be_port = 0;
  int brpc_port = 0;
  int workers = 0;
  int64_t start_time = 0;        // in seconds since 1970
  int64_t cache_bytes = 0;       // its budget
  bool takes_all_cores = false;  // as `workers` was not set
  int running_queries = 0;
};

// Those in which a backend says what its cache holds.
inline std::vector<ColumnDef> CacheColumns() {
  return {{"kind", kString},        {"cluster", kString}, {"index_name", kString}, {"shard", kInt},
          {"column_name", kString}, {"blocks", kBigInt},  {"documents", kBigInt},  {"bytes", kBigInt}};
}

}  // namespace trawl::rpc
