#include "core/expr/coercion.h"

#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/expr/build.h"

namespace trawl {
namespace {

bool IsStringLiteral(const Expr& expr) { return expr.is_literal() && expr.type.is_string() && !expr.is_null(); }

bool HoldsLiteral(Type type, const Expr& literal) {
  if (!literal.is_literal() || !literal.type.is_exact() || !type.is_exact() || type == kBoolean) return false;
  if (literal.is_null()) return true;
  const std::optional<Int128> value = Rescale(literal.value.integer(), literal.type.scale, type.scale);
  return value && *value >= type.min_value() && *value <= type.max_value() &&
         Rescale(*value, type.scale, literal.type.scale) == literal.value.integer();
}

}  // namespace

Type DecimalType(int integer_digits, int scale) {
  return Type::Decimal(std::clamp(integer_digits + scale, 1, kMaxDecimalDigits), scale);
}

Type CommonType(Type a, Type b) {
  if (a.id > b.id) std::swap(a, b);
  if (a == b || a.is_null()) return b;
  if (b.is_integer()) return b;
  if (b.is_decimal()) return DecimalType(std::max(a.integer_digits(), b.integer_digits()), std::max(a.scale, b.scale));
  if (b.is_floating()) return kDouble;
  if (a.is_temporal() && b.is_temporal()) return Type::DateTime(std::max(a.scale, b.scale));
  if (a.is_array()) return Type::ArrayOf(CommonType(a.element(), b.element()));
  return kString;
}

Type CommonType(std::span<const ExprPtr> exprs) {
  Type type = kNullType;
  for (const ExprPtr& expr : exprs) type = CommonType(type, expr->type);
  return type;
}

Type ComparisonType(const Expr& a, const Expr& b) {
  if (a.type == b.type || a.type.is_null() || b.type.is_null()) return CommonType(a.type, b.type);
  if (a.type.is_array() != b.type.is_array()) {
    Fail(ErrorCode::kBadArguments, "Cannot compare {} with {}; to test an ARRAY's elements, use array_contains",
         a.type.ToString(), b.type.ToString());
  }
  if (a.type.is_temporal() || b.type.is_temporal()) return CommonType(TemporalType(a), TemporalType(b));
  if (a.type == kJson || b.type == kJson) return a.type.is_numeric() || b.type.is_numeric() ? kDouble : kString;
  if (!a.type.is_numeric() && !b.type.is_numeric()) return CommonType(a.type, b.type);
  if ((a.type == kFloat && b.is_literal()) || (b.type == kFloat && a.is_literal())) {
    const ExprPtr rounded = MakeCast(std::make_shared<const Expr>(a.type == kFloat ? b : a), kFloat);
    if (rounded->is_literal()) return kFloat;
  }
  if (HoldsLiteral(a.type, b)) return a.type;
  if (HoldsLiteral(b.type, a)) return b.type;
  if (a.type == kBoolean && IsStringLiteral(b) && !IsNumberText(Trim(b.value.text()))) return kBoolean;
  return CommonType(NumericType(a), NumericType(b));
}

Type NumericType(const Expr& operand) {
  if (operand.type.is_numeric()) return operand.type;
  if (operand.type.is_null()) return kInt;
  if (operand.type.is_temporal()) return kBigInt;
  if (IsStringLiteral(operand) && IsNumberText(Trim(operand.value.text()))) {
    return MakeNumber(Trim(operand.value.text()))->type;  // so that '9007199254740993' keeps its last digit
  }
  return kDouble;
}

Type TemporalType(const Expr& operand) {
  if (operand.type.is_temporal()) return operand.type;
  if (IsStringLiteral(operand)) {
    if (const std::optional<ParsedDateTime> parsed = ParseDateTime(Trim(operand.value.text()))) {
      return parsed->has_time ? Type::DateTime(parsed->fraction_digits) : kDate;
    }
  }
  return operand.type.is_integer() ? kDateTime : kDateTimeMicros;
}

ExprPtr Coerce(const ExprPtr& operand, Type type) {
  ExprPtr cast = MakeCast(operand, type);
  if (cast->is_null() && IsStringLiteral(*operand)) {
    Fail(ErrorCode::kBadValue, "Incorrect {} value: '{}'", type.is_numeric() ? "number" : Type{type.id}.ToString(),
         Abbreviate(operand->value.text()));
  }
  return cast;
}

}  // namespace trawl
