#pragma once

#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "core/base/address.h"
#include "core/es/members.h"
#include "core/es/scan.h"
#include "core/exec/hash_aggregate.h"
#include "core/exec/hash_join.h"
#include "core/exec/profile.h"
#include "core/exec/sort.h"
#include "core/exec/unnest.h"
#include "core/exec/window.h"
#include "core/load/text_format.h"
#include "core/olap/scan.h"
#include "core/olap/write.h"

namespace trawl::plan {

// A physical plan. Expressions and keys refer to the columns of a node's input by position.

struct EsScan {
  std::shared_ptr<const es::Scan> scan;
};

struct OlapScan {
  std::shared_ptr<const olap::Scan> scan;
};

struct Values {
  Batch rows;
};

struct Exchange {
  int fragment;                // whose output it reads
  std::vector<SortKey> order;  // in which the streams are sorted and merged; empty if they are not
};

struct Filter {
  ExprPtr predicate;
};

// Each row gives one row for each list.
struct Project {
  std::vector<ExprList> projections;
};

// All the rows of its inputs.
struct Union {};

struct Sort {
  std::vector<SortKey> keys;
  uint64_t limit = kNoLimit;
};

struct Limit {
  uint64_t offset;
  uint64_t count;
};

struct Write {
  std::shared_ptr<const olap::Write> write;
};

using Step = std::variant<EsScan, OlapScan, load::TextScan, Values, Exchange, Filter, Project, JoinSpec, Union,
                          AggregateSpec, WindowSpec, UnnestSpec, es::MemberRead, Sort, Limit, Write>;

struct Node {
  int id = 0;  // unique in the query
  Step step;
  std::vector<Type> types;
  std::vector<Node> inputs;
  std::vector<std::string> names;  // of the columns, for EXPLAIN; not sent
};

// How a fragment's rows are spread over its output streams, on each backend that runs it.
enum class Output : uint8_t {
  kGather,     // one stream
  kSorted,     // a stream for each driver, so that each stays in order
  kBroadcast,  // a stream for each backend of the consumer, with all of the rows
  kShuffle,    // a stream for each driver of the consumer, by a hash of the first columns
  kShared,     // a stream for each driver and each use, which holds what its reader is not ready for
};

// The part of a plan between two exchanges.
struct Fragment {
  int id = 0;
  Node root;
  Output output = Output::kGather;
  size_t shuffle_keys = 0;
  std::vector<int> stream_of_bucket;  // if a shuffle follows the buckets of a table
};

// One output stream of a fragment on one backend, and the node and the driver that read it.
struct RemoteStream {
  Address backend;  // its data port
  int fragment;
  int stream;
  int exchange;
  int driver;
  bool is_local = false;  // on the backend that reads it
};

// One process's share of a fragment.
struct Assignment {
  int drivers = 1;
  int output_streams = 1;
  std::map<int, std::vector<es::Split>> splits;             // by scan node
  std::map<int, std::vector<olap::TabletVersion>> tablets;  // likewise
  std::vector<RemoteStream> inputs;
  std::vector<int> scans_by_bucket;  // those in which one driver reads all of a bucket
  int first_driver = 0;              // its number among all of the fragment's; set where that matters
};

// What a backend is asked to run.
struct Task {
  std::string query_id;
  int64_t memory_limit = 0;
  Fragment fragment;
  Assignment assignment;
  bool is_whole_query = false;  // but for the frontend's part, which reads all of its output
  int64_t frontend = 0;         // the process that runs the query, as its heartbeats name it
};

// A whole query that has little to read may end within the call that starts it. That spares a thread's wake-up, a
// stream, and the call that would close it.
struct EarlyResult {
  std::vector<std::vector<std::string>> streams;  // of encoded batches
  Profile profile;
};

}  // namespace trawl::plan
