#include "core/expr/build.h"

#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/decimal.h"
#include "core/column/hash.h"
#include "core/expr/cast.h"
#include "core/expr/coercion.h"
#include "core/expr/evaluate.h"
#include "core/expr/function.h"
#include "core/expr/merge_tests.h"

namespace trawl {
namespace {

uint64_t HashLiteral(const Expr& expr) {
  if (expr.value.is_null()) return 0;
  if (expr.type.physical() == Physical::kString) return HashBytes(expr.value.text());
  return expr.type.is_floating() ? HashValue(expr.value.floating()) : HashValue(expr.value.integer());
}

ExprPtr Seal(Expr expr) {
  expr.hash = CombineHashes(HashLiteral(expr) + expr.column, HashBytes(expr.function) + static_cast<int>(expr.kind));
  for (const ExprPtr& child : expr.children) {
    expr.depth = std::max(expr.depth, child->depth + 1);
    expr.nodes += child->nodes;
    expr.hash = CombineHashes(expr.hash, child->hash);
  }
  if (expr.depth > kMaxExprDepth || expr.nodes > kMaxExprNodes) {
    Fail(ErrorCode::kNotSupported, "An expression may be {} levels deep and have {} parts at most", kMaxExprDepth,
         kMaxExprNodes);
  }
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr Fold(const ExprPtr& expr) {
  if (!std::ranges::all_of(expr->children, &Expr::is_literal)) return expr;
  try {
    return MakeLiteral(expr->type, Evaluate(*expr, Batch{{}, 1}).ValueAt(0));
  } catch (const Error&) {
    return expr;  // it may stand in a branch that no row takes
  }
}

ExprPtr MakeConnective(ExprKind kind, const ExprList& operands) {
  const bool decisive = kind == ExprKind::kOr;
  ExprList kept;
  for (const ExprPtr& given : operands) {
    ExprPtr operand = MakeCast(given, kBoolean);
    if (operand->kind == kind) {
      kept.insert(kept.end(), operand->children.begin(), operand->children.end());
    } else if (!operand->is_literal() || operand->is_null()) {
      kept.push_back(operand);
    } else if ((operand->value.integer() != 0) == decisive) {
      return operand;
    }
  }
  kept = MergeEqualities(kind, std::move(kept));
  if (kept.size() <= 1) return kept.empty() ? MakeBoolean(!decisive) : kept[0];
  Expr connective{kind, kBoolean, std::move(kept)};
  connective.fused = FuseRanges(kind, connective.children);
  return Fold(Seal(std::move(connective)));
}

}  // namespace

ExprPtr MakeColumn(size_t column, Type type) { return Seal({ExprKind::kColumn, type, {}, column}); }
ExprPtr MakeLiteral(Type type, Value value) { return Seal({ExprKind::kLiteral, type, {}, 0, std::move(value)}); }
ExprPtr MakeNull(Type type) { return MakeLiteral(type, {}); }
ExprPtr MakeBoolean(bool value) { return MakeLiteral(kBoolean, Value::Integer(value ? 1 : 0)); }
ExprPtr MakeString(std::string text) { return MakeLiteral(kString, Value::Text(std::move(text))); }

ExprPtr MakeInteger(int64_t value) {
  return MakeLiteral(value >= INT32_MIN && value <= INT32_MAX ? kInt : kBigInt, Value::Integer(value));
}

ExprPtr MakeNumber(std::string_view text) {
  if (const std::optional<int64_t> integer = ParseInteger<int64_t>(text)) return MakeInteger(*integer);
  const size_t point = text.find('.');
  const size_t scale = point == std::string_view::npos ? 0 : text.size() - point - 1;
  if (text.find_first_of("eE") == std::string_view::npos && scale <= kMaxDecimalDigits) {
    if (const std::optional<Int128> unscaled = ParseDecimal(text, static_cast<int>(scale))) {
      if (point == std::string_view::npos) return MakeLiteral(kLargeInt, Value::Integer(*unscaled));
      for (int digits = std::max(1, static_cast<int>(scale)); digits <= kMaxDecimalDigits; ++digits) {
        if (Magnitude(*unscaled) >= static_cast<UInt128>(PowerOfTen(digits))) continue;
        return MakeLiteral(Type::Decimal(digits, static_cast<int>(scale)), Value::Integer(*unscaled));
      }
    }
  }
  const std::optional<double> floating = ParseFloating<double>(text);
  if (!floating) Fail(ErrorCode::kOutOfRange, "The number {} is out of range", Abbreviate(text));
  return MakeLiteral(kDouble, Value::Double(*floating));
}

ExprPtr MakeTyped(ExprKind kind, Type type, std::string_view function, ExprList children) {
  if (kind == ExprKind::kAnd || kind == ExprKind::kOr) return MakeConnective(kind, children);
  Expr expr{kind, type, std::move(children), 0, {}, std::string(function)};
  if (expr.is_call("cast")) {
    expr.kernel = CastKernel(expr.children.at(0)->type, type);
  } else if (kind == ExprKind::kCall) {
    expr.kernel = FindFunction(function, expr.children.size()).make_kernel(expr.children, type);
  }
  return Fold(Seal(std::move(expr)));
}

ExprPtr MakeCast(ExprPtr operand, Type type) {
  if (operand->type == type) return operand;
  if (operand->type.is_null()) return MakeNull(type);
  return MakeTyped(ExprKind::kCall, type, "cast", {std::move(operand)});
}

ExprPtr MakeCall(std::string_view function, ExprList arguments) {
  const Function& found = FindFunction(function, arguments.size());
  if (found.expand) return found.expand(arguments);
  const Signature signature = found.resolve(arguments);
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = Coerce(arguments[i], signature.parameters[std::min(i, signature.parameters.size() - 1)]);
  }
  return MakeTyped(ExprKind::kCall, signature.result, found.name, std::move(arguments));
}

ExprPtr MakeNot(ExprPtr operand) { return MakeCall("not", {std::move(operand)}); }
ExprPtr MakeAnd(const ExprList& operands) { return MakeConnective(ExprKind::kAnd, operands); }
ExprPtr MakeOr(const ExprList& operands) { return MakeConnective(ExprKind::kOr, operands); }

ExprPtr MakeIn(const ExprPtr& operand, const ExprList& items) {
  ExprList equalities;
  equalities.reserve(items.size());
  for (const ExprPtr& item : items) equalities.push_back(MakeCall("=", {operand, item}));
  return MakeOr(equalities);
}

ExprPtr MakeCase(ExprList parts) {
  const auto is_result = [&](size_t i) { return i % 2 == 1 || i + 1 == parts.size(); };
  Type type = kNullType;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (is_result(i)) type = CommonType(type, parts[i]->type);
  }
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = MakeCast(parts[i], is_result(i) ? type : kBoolean);
  return MakeTyped(ExprKind::kCase, type, "", std::move(parts));
}

ExprPtr MakeCoalesce(ExprList operands) {
  const Type type = CommonType(operands);
  for (ExprPtr& operand : operands) operand = MakeCast(operand, type);
  return MakeTyped(ExprKind::kCoalesce, type, "", std::move(operands));
}

ExprPtr MakeAllPresent(const ExprList& operands) {
  if (operands.size() == 1) return operands[0];
  ExprList absences;
  for (const ExprPtr& operand : operands) absences.push_back(MakeCall("isnull", {operand}));
  return MakeCase({MakeOr(absences), MakeNull(), MakeBoolean(true)});
}

ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replacement) {
  if (ExprPtr replaced = replacement(expr)) return replaced;
  ExprList children;
  children.reserve(expr->children.size());
  for (const ExprPtr& child : expr->children) children.push_back(Rewrite(child, replacement));
  return children == expr->children ? expr : MakeTyped(expr->kind, expr->type, expr->function, std::move(children));
}

ExprPtr ReplaceColumns(const ExprPtr& expr, const std::function<ExprPtr(const Expr& column)>& replacement) {
  return Rewrite(expr, [&](const ExprPtr& node) { return node->is_column() ? replacement(*node) : nullptr; });
}

ExprPtr RenumberColumns(const ExprPtr& expr, const std::function<size_t(size_t)>& new_number) {
  return ReplaceColumns(expr, [&](const Expr& column) { return MakeColumn(new_number(column.column), column.type); });
}

}  // namespace trawl
