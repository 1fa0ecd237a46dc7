#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include "core/base/address.h"
#include "core/base/error.h"
#include "core/rpc/backend_status.h"

namespace trawl::fe {

// What the frontend knows of one backend.
struct Backend {
  int64_t id = 0;
  Address heartbeat;
  std::vector<std::string> ips;
  bool is_alive = false;
  rpc::BackendStatus status;   // as of the last heartbeat that it answered
  int64_t last_heartbeat = 0;  // in seconds since 1970; 0 for never
  int misses = 0;
  std::chrono::steady_clock::time_point last_seen = std::chrono::steady_clock::now();  // or first tried
  bool is_leaving = false;                                                             // it is being decommissioned
  std::string error;

  int sharing_backends = 1;  // the live ones on its machine that take all of its cores, it included

  // More drivers than a machine has cores only add to the streams between them.
  int DriversAmong(size_t busy_backends) const {
    const int sharing = std::clamp(static_cast<int>(busy_backends), 1, sharing_backends);
    return (status.workers + sharing - 1) / sharing;
  }
  Address control_address() const { return {heartbeat.host, status.be_port}; }
  Address data_address() const { return {heartbeat.host, status.brpc_port}; }
};

[[noreturn]] inline void FailWithoutBackends() {
  Fail(ErrorCode::kOther, "No backend is alive; see SHOW BACKENDS, or add one with ALTER SYSTEM ADD BACKEND");
}

}  // namespace trawl::fe
