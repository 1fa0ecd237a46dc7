#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/es/connection.h"
#include "core/es/field.h"
#include "core/exec/row_order.h"
#include "core/expr/aggregate.h"
#include "core/expr/expr.h"

namespace trawl::es {

// What the frontend has decided about a read of an Elasticsearch table. Requests follow from this alone, so EXPLAIN
// and the backend arrive at the same ones.

enum class ReadPath : uint8_t { kSource, kDocValues, kPacked };

// One request that may answer for a whole split. If its reply cannot be trusted, the split is read row by row.
enum class Shortcut : uint8_t { kNone, kFirstRows, kSummary, kFewRows };

// kFewRows asks for this many, and has them all if it gets fewer.
inline constexpr int64_t kFewRowsAsked = 200;

// Whether its one request is for all the shards of an index.
inline bool ReadsHits(Shortcut shortcut) { return shortcut == Shortcut::kFirstRows || shortcut == Shortcut::kFewRows; }

// A partial aggregate that the server computes. Its rows are the keys and then the metrics.
struct Summary {
  struct Key {
    size_t column;
    // Unless 0, dates are grouped in spans of this many milliseconds, counted from `origin_ms`, and read as the
    // start of their span.
    int64_t span_ms = 0;
    int64_t origin_ms = 0;
  };
  struct Metric {
    AggregateKind kind;
    std::optional<size_t> column;  // none for count(*)
  };
  std::vector<Key> keys;
  std::vector<Metric> metrics;
};

struct IndexScan {
  std::string name;
  // What requests name: the index, or the table's own expression where the index may not be named.
  std::string target;
  std::string alias_filter;         // JSON; empty for none
  bool has_unknown_filter = false;  // `target` may be an alias whose filter could not be learned
  std::vector<Field> fields;        // for each of the scan's columns
  int64_t max_result_window = 0;
  int64_t max_terms = 0;
  bool hides_vectors = false;         // in _source, unless they are asked for
  std::vector<int64_t> vetted_below;  // a _seq_no for each shard, by its number; see Field::is_vetted

  Shortcut shortcut = Shortcut::kNone;
  ReadPath path = ReadPath::kSource;
  int64_t page_rows = 0;
  // Above 1, each shard is read in ranges of _seq_no, this many at once. Packed columns always are.
  int pages_in_flight = 1;
  bool trims_source = false;  // asks for the wanted fields only, which pays when documents are large

  // Unless empty, it is read through the cache, which keeps apart what is seen under different views.
  std::string cache_view;
  bool may_be_packed = false;  // where that fetches

  bool uses_cache() const { return !cache_view.empty(); }
};

struct Split {
  size_t index;             // in Scan::indices
  std::vector<int> shards;  // empty if they are not known, for all
  std::string node_url;     // a node that holds it; empty to go through `hosts`
  // For the cache, which reads one shard: the ids of its primary's node and allocation.
  std::string primary_node;
  std::string allocation;
};

struct Scan {
  std::string table;
  Connection connection;
  ServerVersion server;
  std::string time_zone;
  bool pushes_filters = true;
  bool pushes_like = true;

  // Expressions and sort keys refer to these by position.
  std::vector<ColumnDef> columns;
  ExprList conjuncts;
  // What each matching document gives. With a summary, that is its row as a group of one.
  ExprList outputs;
  std::optional<Summary> summary;
  // For kFirstRows: only the first `limit` rows in this order, or in any if it is empty, are wanted.
  std::vector<SortKey> order;
  int64_t limit = 0;

  std::vector<IndexScan> indices;
  bool has_frozen_index = false;
};

}  // namespace trawl::es
