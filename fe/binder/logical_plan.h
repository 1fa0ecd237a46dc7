#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "fe/binder/table.h"

namespace trawl::fe::logical {

// Expressions here refer to columns by an id that is unique in the statement, not by position. They so keep their
// meaning as rules move them, and can name a column of either side of a join, or of an enclosing query.
using ColumnId = size_t;

// The name and type of each id.
class Columns {
 public:
  ColumnId Add(ColumnDef column) {
    columns_.push_back(std::move(column));
    return columns_.size() - 1;
  }
  // A column for the value of `expr`, named by its text.
  ColumnId AddFor(const Expr& expr);
  const ColumnDef& operator[](ColumnId id) const { return columns_[id]; }
  ExprPtr Reference(ColumnId id) const;
  std::string ToSql(const Expr& expr) const;

 private:
  std::vector<ColumnDef> columns_;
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
};

struct Filter {
  ExprList conjuncts;
};

// Each row gives one row for each list of expressions. An output may keep the id of the column that it passes on.
struct Project {
  std::vector<ColumnId> outputs;
  std::vector<ExprList> projections;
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
  using Step = std::variant<Scan, Values, Filter, Project, Aggregate, Sort, Limit>;

  Step step;
  std::vector<NodePtr> inputs;

  template <typename T>
  T* As() {
    return std::get_if<T>(&step);
  }
  Node& input() { return *inputs[0]; }
  const std::vector<ColumnId>& outputs() const;
};

NodePtr MakeNode(Node::Step step, NodePtr input = nullptr);

// A bound SELECT. The root's outputs are the result's columns, in order.
struct Plan {
  NodePtr root;
  Columns columns;
  std::vector<ColumnDef> result;
};

}  // namespace trawl::fe::logical
