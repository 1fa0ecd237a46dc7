// Tasks for a backend's replicas. Each struct mirrors the one of that name in core/olap/tablet_tasks.h.
namespace cpp trawl.wire

struct ReplicaStatus {
  1: i64 tablet
  2: i64 version
  3: bool is_settled
  4: i64 schema_version
  5: i64 rows
  6: i64 bytes
  7: i64 rowsets
  8: bool is_damaged
}

struct CommitTablet {
  1: i64 id
  2: i64 base_version
  3: i64 segments
  4: bool replaces
}

struct Commit {
  1: string query_id
  2: i64 version
  3: binary schema
  4: list<CommitTablet> tablets
}

struct Refusal {
  1: i64 tablet
  2: i32 code
  3: string message
}

struct CommitResult {
  1: list<ReplicaStatus> committed
  2: list<Refusal> refusals
}

struct Verdict {
  1: i64 tablet
  2: i64 version
  3: i64 logged_version
}

struct CopyResult {
  1: ReplicaStatus status
  2: i64 copied_bytes
}
