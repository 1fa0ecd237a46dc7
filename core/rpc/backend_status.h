#pragma once

#include <cstdint>
#include <string>

namespace trawl::rpc {

// What a backend says of itself at each heartbeat.
struct BackendStatus {
  std::string version;
  int be_port = 0;
  int brpc_port = 0;
  int workers = 0;
  int64_t start_time = 0;  // in seconds since 1970
  int running_queries = 0;
};

}  // namespace trawl::rpc
