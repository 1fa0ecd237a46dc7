#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/column/batch.h"

namespace trawl {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using ExprList = std::vector<ExprPtr>;

// Computes a function over whole columns. It is called from many threads at once.
using Kernel = std::function<Column(std::span<const Column> arguments, size_t rows)>;

// Limits on one expression, so that walking it is safe and quick.
inline constexpr size_t kMaxExprDepth = 1000;
inline constexpr size_t kMaxExprNodes = 2'000'000;

// The kinds after kCall evaluate a child only on the rows that still need it.
enum class ExprKind : uint8_t {
  kColumn,
  kLiteral,
  kCall,
  kAnd,
  kOr,
  kCase,  // children: condition, result, condition, result ..., otherwise
  kCoalesce,
};

// A bound, typed, immutable expression. Make one with the functions of build.h.
struct Expr {
  ExprKind kind;
  Type type;
  ExprList children;
  size_t column = 0;     // kColumn: an id in a logical plan, a position in the batch when evaluated
  Value value;           // kLiteral
  std::string function;  // kCall
  Kernel kernel;         // kCall
  ExprList fused;        // kAnd and kOr: fewer operands with the same result, or none
  size_t depth = 1;
  size_t nodes = 1;
  uint64_t hash = 0;  // equal for expressions that are the same

  bool is_column() const { return kind == ExprKind::kColumn; }
  bool is_literal() const { return kind == ExprKind::kLiteral; }
  bool is_null() const { return is_literal() && value.is_null(); }
  bool is_call(std::string_view name) const { return kind == ExprKind::kCall && function == name; }
  // The children that are evaluated. The set of an IN or a Bloom filter is in its kernel.
  std::span<const ExprPtr> steps() const;
};

// A call of =, !=, <, <=, > or >=.
bool IsComparison(const Expr& expr);

bool SameExpr(const Expr& a, const Expr& b);
bool SameExprs(const ExprList& a, const ExprList& b);

// The position of `expr` in `list`, to which it is added if it is not there.
size_t FindOrAppend(ExprList& list, const ExprPtr& expr);

void CollectColumns(const Expr& expr, std::set<size_t>& columns);
void CollectColumns(std::span<const ExprPtr> exprs, std::set<size_t>& columns);
std::vector<Type> TypesOf(std::span<const ExprPtr> exprs);

// The operands of a top-level AND.
ExprList SplitConjuncts(const ExprPtr& predicate);

// SQL text, for people to read.
using ColumnNamer = std::function<std::string(size_t column)>;
std::string ToSql(const Expr& expr, const ColumnNamer& name_of);
// Its start, as EXPLAIN shows it.
std::string ToShortSql(const Expr& expr, const ColumnNamer& name_of);

}  // namespace trawl
