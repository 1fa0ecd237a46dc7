// What the frontend calls on a backend.

include "plan.thrift"

namespace cpp trawl.wire

struct BackendStatus {
  1: string version
  2: i32 be_port
  3: i32 brpc_port
  4: i32 workers
  // In seconds since 1970.
  5: i64 start_time
  6: i32 running_queries
}

exception Failure {
  1: i32 code
  2: string message
}

// On heartbeat_service_port.
service HeartbeatService {
  // Renews the leases of these queries. A backend drops a query whose lease has run out.
  BackendStatus Beat(1: list<string> query_ids)
}

// On be_port.
service BackendService {
  // Returns once the task's output streams can be fetched. Starting a task again does nothing.
  void StartTask(1: plan.Task task) throws (1: Failure failure)

  // Stops whatever still runs, forgets the query, and returns its counters by plan node.
  map<i32, map<string, i64>> CloseQuery(1: string query_id)
}
