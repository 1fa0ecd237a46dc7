#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "fe/binder/table.h"

namespace trawl::fe::logical {

// Expressions here refer to columns by an id that is unique in the statement, not by position. They so keep their
// meaning as rules move them, and can name a column of either side of a join, or of an enclosing query.
using ColumnId = size_t;
using ColumnSet = std::set<ColumnId>;

// The name and type of each id.
class Columns {
 public:
  // The column of a table whose JSON values it has, if any.
  struct Origin {
    std::shared_ptr<const Table> table;
    std::string column;
  };

  ColumnId Add(ColumnDef column, Origin origin = {});
  // A column for the value of `expr`, named by its text.
  ColumnId AddFor(const Expr& expr);
  const ColumnDef& operator[](ColumnId id) const { return columns_[id]; }
  ExprPtr Reference(ColumnId id) const;
  ExprList References(const std::vector<ColumnId>& ids) const;
  std::string ToSql(const Expr& expr) const;
  Origin OriginOf(const Expr& expr) const;

  // An id for a Shared node: the same for each mention of one view, and otherwise new.
  size_t SharedId(const std::string& view = "");

  // Fails once the statement has too many. A short one can, as each use of a named query or a subquery is a copy.
  void CountSteps(size_t steps);

 private:
  static constexpr size_t kMaxSteps = 10'000;

  std::vector<ColumnDef> columns_;
  std::map<ColumnId, Origin> origins_;
  std::multimap<std::string, size_t> shared_ids_;
  size_t steps_ = 0;
};

struct Scan {
  std::shared_ptr<const Table> table;
  std::vector<ColumnId> outputs;
  ExprList conjuncts;  // may use columns of the table that are not outputs
  std::vector<SortKey> order;
  uint64_t limit = kNoLimit;
  std::optional<ScanPlan> plan;  // set by the last rule
};

struct Values {
  std::vector<ColumnId> outputs;
  Batch rows;
  std::function<Batch(const ExprList& tests)> make_rows;  // of a system table, until PushFilters has called it
};

struct Filter {
  ExprList conjuncts;
};

// Each row gives one row for each list of expressions. An output may keep the id of the column that it passes on.
struct Project {
  std::vector<ColumnId> outputs;
  std::vector<ExprList> projections;

  void PassOn(ColumnId id, const Columns& columns);
};

struct Join {
  JoinKind kind = JoinKind::kInner;
  ExprList conditions;
  ExprList left_null_safe_keys;  // each must equal the other side's, or both be NULL
  ExprList right_null_safe_keys;
  ColumnId mark = 0;                // of a kMark
  std::optional<ColumnSet> needed;  // once it is known: it gives no other columns

  void AddNullSafeKeys(const ExprList& left, const ExprList& right);
};

// Each input gives its outputs in the same order and types.
struct Union {
  std::vector<ColumnId> outputs;
};

struct Aggregate {
  struct Call {
    AggregateKind kind;
    ExprPtr argument;
    ExprList distinct;  // if not empty: the call sees one row for each of their combinations, which give `argument`
  };

  std::vector<ColumnId> outputs;  // the keys, and then the calls
  ExprList keys;
  std::vector<Call> calls;

  // Returns its output.
  ExprPtr AddKey(const ExprPtr& key, Columns& columns);
};

// It sorts its input, and adds a column for each call.
struct Window {
  WindowSpec spec;
  std::vector<ColumnId> results;
};

// It adds columns to its input.
struct Unnest {
  UnnestSpec spec;
  std::vector<ColumnId> results;  // an element of each array, and then the position
  es::Members members;            // of the elements of the one array
  std::vector<ColumnId> member_ids;
};

// Its input is computed once, for it and for each Reuse with its id. Those come after it in the tree.
struct Shared {
  size_t id;
  // A named one is a query with many mentions, each a copy until ShareRepeats. The rows of any other are reused only
  // to be joined back to them, so a filter may go below it.
  bool is_named;
};

struct Reuse {
  size_t id;
  std::vector<ColumnId> outputs;
  std::vector<ColumnId> sources;  // the same columns, as the Shared node has them
};

struct Sort {
  std::vector<SortKey> keys;
  uint64_t limit = kNoLimit;
};

struct Limit {
  uint64_t offset;
  uint64_t count;

  // How many rows of its input it can look at.
  uint64_t reach() const { return count > kNoLimit - offset ? kNoLimit : offset + count; }
};

struct Node;
using NodePtr = std::unique_ptr<Node>;

struct Node {
  using Step =
      std::variant<Scan, Values, Filter, Project, Join, Union, Aggregate, Window, Unnest, Shared, Reuse, Sort, Limit>;

  Step step;
  std::vector<NodePtr> inputs;
  double rows = 0;  // an estimate, in a plan that has joins

  template <typename T>
  T* As() {
    return std::get_if<T>(&step);
  }
  Node& input() { return *inputs[0]; }
  std::vector<ColumnId> outputs() const;
  ColumnSet output_set() const;
};

NodePtr MakeNode(Node::Step step, NodePtr input = nullptr);
NodePtr MakeOneRow();
// Numbers the rows of each partition in order, from 1, in its last output.
NodePtr MakeRowNumbers(WindowSpec window, NodePtr input, Columns& columns);
NodePtr MakeJoin(Join join, NodePtr left, NodePtr right);

// The copy has the same ids, so the two may not both give their outputs to one node.
NodePtr Clone(const Node& node, Columns& columns);

// Fails if the tree is too deep for what walks it.
void CheckDepth(const Node& node, size_t levels_above = 0);

// Calls `visit` on every node, inputs first. It may replace the node.
template <typename Visit>
void VisitUpwards(NodePtr& node, const Visit& visit) {
  for (NodePtr& input : node->inputs) VisitUpwards(input, visit);
  visit(node);
}

template <typename... Steps>
bool Contains(const Node& node) {
  return (std::holds_alternative<Steps>(node.step) || ...) ||
         std::ranges::any_of(node.inputs, [](const NodePtr& input) { return Contains<Steps...>(*input); });
}

// Whether a second run is sure to give the same rows. A sum of doubles is not.
bool IsRepeatable(const Node& node);
// Makes the tree a named Shared node, unless it uses an enclosing query.
void ShareIfClosed(NodePtr& node, size_t id);

// Those that it computes over its inputs.
std::vector<ExprPtr*> ExprsOf(Node& node);

// The columns of enclosing queries that the tree uses.
ColumnSet FreeColumns(const Node& node);

// `expr` with each of `from` replaced by the column at its place in `to`.
ExprPtr Rename(const ExprPtr& expr, const std::vector<ColumnId>& from, const std::vector<ColumnId>& to);
ColumnSet ColumnsOf(const Expr& expr);
// The column that `expr` is, but for casts between exact numbers that lose nothing; otherwise null.
const Expr* ColumnUnderWidening(const Expr& expr);
bool Overlap(const ColumnSet& a, const ColumnSet& b);
bool UsesOnly(const Expr& expr, const ColumnSet& columns);

// The left and the right key, if it is an equality between the two sides.
std::optional<std::pair<ExprPtr, ExprPtr>> AsJoinKeys(const Expr& condition, const ColumnSet& left,
                                                      const ColumnSet& right);

// A bound SELECT. The root's outputs are the result's columns, in order.
struct Plan {
  NodePtr root;
  Columns columns;
  std::vector<ColumnDef> result;
};

}  // namespace trawl::fe::logical
