// What the frontend calls on a backend.

include "plan.thrift"
include "tablets.thrift"

namespace cpp trawl.wire

struct BackendStatus {
  1: string version
  2: i32 be_port
  3: i32 brpc_port
  4: i32 workers
  // In seconds since 1970.
  5: i64 start_time
  6: i32 running_queries
  7: i64 cache_bytes
  8: bool takes_all_cores
}

exception Failure {
  1: i32 code
  2: string message
}

// On heartbeat_service_port.
service HeartbeatService {
  // Renews the leases of these queries. A backend drops a query whose lease has run out, and cuts short
  // those of a frontend whose connection closes. `frontend` is a number that its process has drawn.
  BackendStatus Beat(1: i64 frontend, 2: list<string> query_ids)
}

// On be_port.
service BackendService {
  // Returns once the task's output streams can be fetched. Starting a task again does nothing. The list is
  // empty, or has the result of a query that has ended and been closed.
  list<plan.EarlyResult> StartTask(1: plan.Task task) throws (1: Failure failure)

  // Whole records for a load's task. It waits while the task has enough of them.
  void Feed(1: string query_id, 2: i64 number, 3: i64 first_line, 4: binary text) throws (1: Failure failure)
  void EndFeed(1: string query_id) throws (1: Failure failure)

  // Stops whatever still runs, forgets the query, and returns its counters by plan node.
  map<i32, map<string, i64>> CloseQuery(1: string query_id)

  // The same counters, of a query that goes on.
  map<i32, map<string, i64>> ReadProfile(1: string query_id)

  // A backend that holds another cluster's replicas refuses the calls that name `cluster`. A schema is a stored.Schema.
  list<tablets.ReplicaStatus> ListReplicas(1: i64 cluster) throws (1: Failure failure)
  void CreateReplicas(1: i64 cluster, 2: list<i64> ids, 3: binary schema) throws (1: Failure failure)
  // A decision to drop may arrive after a replica has been placed here again. So a move first raises the backend's
  // fence to a new id of the catalog, and a drop does nothing unless it was decided at a later one.
  void RaiseFence(1: i64 cluster, 2: i64 id) throws (1: Failure failure)
  void DropReplicas(1: i64 cluster, 2: list<i64> ids, 3: i64 decided_at) throws (1: Failure failure)
  void SetSchema(1: list<i64> ids, 2: binary schema, 3: bool waits_for_indexes) throws (1: Failure failure)
  tablets.CopyResult CopyReplica(1: i64 cluster, 2: plan.TabletVersion wanted, 3: plan.Address source)
      throws (1: Failure failure)

  tablets.CommitResult CommitWrite(1: tablets.Commit commit) throws (1: Failure failure)
  void DiscardWrite(1: string query_id)
  void Settle(1: list<tablets.Verdict> verdicts) throws (1: Failure failure)

  // A batch of the CacheColumns of core/rpc/backend_status.h.
  binary DescribeCache()

  // A batch of about so many rows, in the form of core/column/wire.h.
  binary Sample(1: list<i64> ids, 2: list<plan.StoredField> fields, 3: i32 rows) throws (1: Failure failure)
}
