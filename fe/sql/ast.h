#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/column/type.h"

namespace trawl::sql {

// What a query says, before any name in it has been looked up.

// Its dotted parts: [catalog.][database.]table, or [table.]column.
using Name = std::vector<std::string>;

struct Select;
struct Window;
struct CallClauses;

struct Expr {
  enum class Kind : uint8_t {
    kNull,
    kBoolean,  // text: "true" or "false"
    kNumber,
    kString,
    kName,
    kStar,            // name: the table before it, if any
    kSystemVariable,  // text: in lower case
    kUserVariable,
    kCall,  // text: the function or operator, in lower case
    kCast,
    kAnd,
    kOr,
    kIn,          // children: the operand, and then the list
    kBetween,     // children: the operand, low, high
    kCase,        // children: condition, result ..., otherwise
    kSimpleCase,  // children: the operand, then value, result ..., otherwise
    kRow,         // (a, b)
    kSubquery,
    kExists,
    kAnySubquery,  // text: the comparison; children: the operand
  };

  Kind kind = Kind::kNull;
  std::string text;
  std::vector<Expr> children;
  Name name;
  Type type;                 // of a cast
  bool is_distinct = false;  // of an aggregate call
  size_t depth = 1;
  std::shared_ptr<const Select> subquery;
  std::shared_ptr<const Window> window;  // of a call with OVER
  std::shared_ptr<const CallClauses> clauses;
  std::optional<size_t> position;  // in the SQL
};

struct Join;
struct SetOperation;

// It has a name, a subquery, a join, a set operation or what UNNEST is given.
struct TableReference {
  Name name;
  std::shared_ptr<const Select> subquery;
  std::string alias;
  std::vector<std::string> column_aliases;
  std::shared_ptr<const Join> join;
  std::shared_ptr<const SetOperation> set_operation;
  std::vector<Expr> unnested;
  bool has_ordinality = false;
  bool is_lateral = false;  // it may use the tables before it
  std::optional<size_t> position;
};

struct Join {
  enum class Kind : uint8_t { kInner, kLeft, kRight, kFull, kLeftSemi, kLeftAnti, kRightSemi, kRightAnti };

  Kind kind;
  TableReference left;
  TableReference right;
  bool is_natural = false;
  std::optional<Expr> on;
  std::vector<std::string> using_columns;
};

struct SelectItem {
  Expr expr;
  std::string name;  // its alias, or else as it was written
};

struct OrderItem {
  Expr expr;
  bool descending = false;
  bool nulls_first = true;
};

// What some calls have after their arguments.
struct CallClauses {
  std::vector<OrderItem> order_by;  // or WITHIN GROUP
  std::optional<std::string> separator;
  bool ignores_nulls = false;
};

struct FrameBound {
  enum class Kind : uint8_t { kUnboundedPreceding, kPreceding, kCurrentRow, kFollowing, kUnboundedFollowing };

  Kind kind;
  Expr distance;
};

struct Window {
  std::string base;  // the named window that it adds to, if any
  std::vector<Expr> partition_by;
  std::vector<OrderItem> order_by;
  bool has_frame = false;
  bool counts_rows = false;  // ROWS, not RANGE
  FrameBound begin{FrameBound::Kind::kUnboundedPreceding};
  FrameBound end{FrameBound::Kind::kCurrentRow};
};

struct Select {
  bool is_distinct = false;
  std::vector<SelectItem> items;
  std::optional<TableReference> from;
  std::optional<Expr> where;
  std::vector<Expr> group_by;
  std::optional<Expr> having;
  std::vector<OrderItem> order_by;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;
  std::vector<TableReference> with;                // subqueries, each under its alias
  std::vector<std::vector<size_t>> grouping_sets;  // of positions in group_by; empty for a plain GROUP BY
  std::vector<std::pair<std::string, Window>> windows;
  std::optional<Expr> qualify;
};

struct SetOperation {
  enum class Kind : uint8_t { kUnionAll, kUnion, kIntersect, kIntersectAll, kExcept, kExceptAll };

  Kind kind;
  std::vector<Select> operands;
};

}  // namespace trawl::sql
