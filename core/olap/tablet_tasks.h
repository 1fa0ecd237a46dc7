#pragma once

#include <string>
#include <vector>

#include "core/base/error.h"

namespace trawl::olap {

// What the frontend and a backend tell each other about replicas.

struct ReplicaStatus {
  int64_t tablet = 0;
  int64_t version = 0;     // its newest
  bool is_settled = true;  // false until it has heard whether that version was logged
  int64_t schema_version = 0;
  int64_t rows = 0;
  int64_t bytes = 0;
  int64_t rowsets = 0;
  bool is_damaged = false;  // some of its bytes have been found wrong, or gone
};

// Makes what a statement has staged the next version of some tablets of one table.
struct Commit {
  struct Tablet {
    int64_t id = 0;
    int64_t base_version = 0;
    int64_t segments = 0;   // a replica that has not got them all must refuse
    bool replaces = false;  // the earlier rows go
  };

  std::string query_id;
  int64_t version = 0;
  std::string schema;  // encoded
  std::vector<Tablet> tablets;
};

struct CommitResult {
  struct Refusal {
    int64_t tablet = 0;
    ErrorCode code = ErrorCode::kOther;
    std::string message;
  };

  std::vector<ReplicaStatus> committed;
  std::vector<Refusal> refusals;
};

// The fate of a replica's newest version, which is that it was logged or that it never will be.
struct Verdict {
  int64_t tablet = 0;
  int64_t version = 0;
  int64_t logged_version = 0;
};

struct CopyResult {
  ReplicaStatus status;
  int64_t copied_bytes = 0;
};

}  // namespace trawl::olap
