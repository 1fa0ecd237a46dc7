#include "core/expr/expr.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/column/format.h"
#include "core/expr/bloom_filter.h"

namespace trawl {
namespace {

bool IsInfix(const Expr& expr) {
  return expr.kind == ExprKind::kCall && expr.children.size() == 2 &&
         ((!IsLetter(expr.function[0]) && expr.function[0] != '$') || expr.is_call("like") || expr.is_call("regexp") ||
          expr.is_call("div"));
}

class SqlWriter {
 public:
  explicit SqlWriter(const ColumnNamer& name_of) : name_of_(name_of) {}

  std::string Write(const Expr& expr) const {
    switch (expr.kind) {
      case ExprKind::kColumn:
        return name_of_(expr.column);
      case ExprKind::kLiteral:
        return Literal(expr);
      case ExprKind::kCall:
        return Call(expr);
      case ExprKind::kAnd:
        return Operands(expr, " AND ");
      case ExprKind::kOr:
        return Operands(expr, " OR ");
      case ExprKind::kCase:
        return Case(expr.children);
      case ExprKind::kCoalesce:
        break;
    }
    return fmt::format("coalesce({})", List(expr.children));
  }

 private:
  static std::string Literal(const Expr& expr) {
    std::string text = ToText(expr.value, expr.type);
    if (expr.is_null()) return text;
    if (expr.type == kBoolean) return text == "1" ? "TRUE" : "FALSE";
    if (!IsValidUtf8(text)) return "<bytes>";
    return expr.type.is_numeric() ? text : QuoteString(text);
  }

  std::string Call(const Expr& expr) const {
    const std::span arguments(expr.children);
    if (IsInfix(expr)) return Operands(expr, fmt::format(" {} ", ToUpper(expr.function)));
    if (expr.is_call("cast")) return fmt::format("CAST({} AS {})", Write(*arguments[0]), expr.type.ToString());
    if (expr.is_call("not")) return fmt::format("NOT ({})", Write(*arguments[0]));
    if (expr.is_call("isnull")) return Operand(*arguments[0], expr) + " IS NULL";
    if (expr.is_call("in")) return fmt::format("{} IN ({})", Operand(*arguments[0], expr), List(arguments.subspan(1)));
    return fmt::format("{}({})", expr.function, List(arguments));
  }

  std::string Case(const ExprList& parts) const {
    std::string text = "CASE";
    for (size_t i = 0; i + 1 < parts.size(); i += 2) {
      text += fmt::format(" WHEN {} THEN {}", Write(*parts[i]), Write(*parts[i + 1]));
    }
    return fmt::format("{} ELSE {} END", text, Write(*parts.back()));
  }

  std::string Operand(const Expr& operand, const Expr& parent) const {
    const bool binds_loosely = operand.kind == ExprKind::kAnd || operand.kind == ExprKind::kOr ||
                               (IsInfix(operand) && parent.kind == ExprKind::kCall);
    return binds_loosely ? fmt::format("({})", Write(operand)) : Write(operand);
  }

  std::string Operands(const Expr& expr, std::string_view separator) const {
    return JoinWith(expr.children, separator, [&](const ExprPtr& child) { return Operand(*child, expr); });
  }

  std::string List(std::span<const ExprPtr> exprs) const {
    return JoinWith(exprs, ", ", [&](const ExprPtr& child) { return Write(*child); });
  }

  const ColumnNamer& name_of_;
};

}  // namespace

std::span<const ExprPtr> Expr::steps() const {
  if (is_call("in") || is_call(kBloomTest)) return std::span(children).first(1);
  return fused.empty() ? children : fused;
}

bool IsComparison(const Expr& expr) {
  const bool is_test = expr.kind == ExprKind::kCall && expr.type == kBoolean;  // which << and >> are not
  return is_test && expr.function.find_first_not_of("<=>!") == std::string::npos;
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  return a.hash == b.hash && a.kind == b.kind && a.type == b.type && a.column == b.column && a.value == b.value &&
         a.function == b.function && SameExprs(a.children, b.children);
}

bool SameExprs(const ExprList& a, const ExprList& b) {
  return std::ranges::equal(a, b, [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

size_t FindOrAppend(ExprList& list, const ExprPtr& expr) {
  const auto found = std::ranges::find_if(list, [&](const ExprPtr& other) { return SameExpr(*other, *expr); });
  if (found != list.end()) return found - list.begin();
  list.push_back(expr);
  return list.size() - 1;
}

void CollectColumns(const Expr& expr, std::set<size_t>& columns) {
  if (expr.is_column()) columns.insert(expr.column);
  CollectColumns(expr.children, columns);
}

void CollectColumns(std::span<const ExprPtr> exprs, std::set<size_t>& columns) {
  for (const ExprPtr& expr : exprs) CollectColumns(*expr, columns);
}

std::vector<Type> TypesOf(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  types.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

ExprList SplitConjuncts(const ExprPtr& predicate) {
  if (predicate->kind == ExprKind::kAnd) return predicate->children;
  if (predicate->is_literal() && predicate->value == Value::Integer(1)) return {};
  return {predicate};
}

std::string ToSql(const Expr& expr, const ColumnNamer& name_of) { return SqlWriter(name_of).Write(expr); }

std::string ToShortSql(const Expr& expr, const ColumnNamer& name_of) { return Abbreviate(ToSql(expr, name_of), 500); }

}  // namespace trawl
