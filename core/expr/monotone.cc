#include "core/expr/monotone.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/column/datetime.h"
#include "core/column/time_zone.h"
#include "core/expr/build.h"
#include "core/expr/evaluate.h"

namespace trawl {
namespace {

bool IsConstant(const Expr& expr) { return expr.is_literal() && !expr.is_null(); }

// The argument in which a call is monotone, given that the others are constant.
std::optional<size_t> MonotoneArgument(const Expr& call) {
  if (call.kind != ExprKind::kCall || call.children.empty()) return std::nullopt;
  const Type from = call.children[0]->type;
  const Expr& last = *call.children.back();
  if (call.is_call("cast")) {
    const bool keeps_order = from.is_temporal() ? call.type.is_temporal() : from.is_exact() && call.type.is_numeric();
    return keeps_order && call.type != kBoolean ? std::optional(0) : std::nullopt;
  }
  if (call.is_call("date_trunc")) return 1;
  if (call.is_call("year") || call.is_call("to_days") || call.is_call("unix_timestamp")) return 0;
  const bool divides = call.is_call("div") || call.is_call("/");
  if (divides && IsConstant(last) && last.type.is_exact() && last.value.integer() > 0) return 0;
  if (call.is_call("date_format") && IsConstant(last)) {
    const std::string& format = last.value.text();
    if (std::string_view("%Y-%m-%d %H:%i:%s").starts_with(format) && !format.ends_with('%')) return 0;
  }
  return std::nullopt;
}

// One bit short of LARGEINT's range, so that the search cannot overflow. No indexed integer comes near.
std::pair<Int128, Int128> DomainOf(Type type) {
  constexpr Int128 kFar = Int128{1} << 125;
  if (type == kDate) return {kMinDateTime / kMicrosPerDay, kMaxDateTime / kMicrosPerDay};
  if (type.is_temporal()) return {kMinDateTime, kMaxDateTime};
  return {std::max(type.min_value(), -kFar), std::min(type.max_value(), kFar)};
}

// from_unixtime is not monotone: clocks go back, and it is NULL outside the years 0 to 9999. But to compare it with a
// time that comes exactly once is to compare its argument, within those years.
ExprPtr RestatedInEpochSeconds(const Expr& comparison, bool wanted) {
  const size_t side = comparison.children[0]->is_literal() ? 1 : 0;
  const Expr& bound = *comparison.children[1 - side];
  const Expr* time = comparison.children[side].get();
  if (!IsConstant(bound) || time->type.id != TypeId::kDateTime) return nullptr;
  if (time->is_call("cast") && time->type.scale >= time->children[0]->type.scale) time = time->children[0].get();
  if (!time->is_call("from_unixtime")) return nullptr;

  const TimeZone zone = TimeZone::Named(time->children[1]->value.text());
  const auto [first, last] = zone.ToInstants(bound.value.int64());
  if (first != last || zone.ToWallClock(first) != bound.value.int64()) return nullptr;
  const ExprPtr& seconds = time->children[0];  // a decimal that counts microseconds
  const auto at = [&](int64_t instant) { return MakeLiteral(seconds->type, Value::Integer(instant)); };
  const ExprPtr compared =
      MakeCall(comparison.function, side == 0 ? ExprList{seconds, at(first)} : ExprList{at(first), seconds});
  return MakeAnd({wanted ? compared : MakeNot(compared),
                  MakeCall(">=", {seconds, at(std::max(kMinDateTime, zone.ToInstants(kMinDateTime).first))}),
                  MakeCall("<=", {seconds, at(std::min(kMaxDateTime, zone.ToInstants(kMaxDateTime).last))})});
}

}  // namespace

const Expr* MonotoneColumn(const Expr& expr) {
  if (expr.is_column()) return &expr;
  const std::optional<size_t> argument = MonotoneArgument(expr);
  if (!argument) return nullptr;
  for (size_t i = 0; i < expr.children.size(); ++i) {
    if (i != *argument && !IsConstant(*expr.children[i])) return nullptr;
  }
  return MonotoneColumn(*expr.children[*argument]);
}

std::optional<Int128> FirstValueReaching(const ExprPtr& expr, const Value& bound, bool strictly) {
  const Type type = MonotoneColumn(*expr)->type;
  auto [low, high] = DomainOf(type);
  if (expr->is_column()) return std::min(bound.integer(), std::numeric_limits<Int128>::max() - 1) + (strictly ? 1 : 0);
  const ExprPtr reaches = MakeCall(strictly ? ">" : ">=",
                                   {RenumberColumns(expr, [](size_t) { return 0; }), MakeLiteral(expr->type, bound)});
  try {
    for (++high; low < high;) {
      const Int128 middle = low + (high - low) / 2;
      const Value answer = Evaluate(*reaches, {{Column::Constant(type, Value::Integer(middle), 1)}, 1}).ValueAt(0);
      if (answer.is_null()) return std::nullopt;
      answer.integer() != 0 ? high = middle : low = middle + 1;
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return low;
}

ExprPtr Restated(const Expr& test, bool wanted) {
  if (test.children.size() != 2) return nullptr;
  if (test.kind == ExprKind::kCoalesce) {  // as IS TRUE and IS FALSE are
    const Expr& otherwise = *test.children[1];
    if (!otherwise.is_literal() || otherwise.value == Value::Integer(wanted ? 1 : 0)) return nullptr;
    return wanted ? test.children[0] : MakeNot(test.children[0]);
  }
  return IsComparison(test) ? RestatedInEpochSeconds(test, wanted) : nullptr;
}

}  // namespace trawl
