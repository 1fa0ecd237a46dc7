#include "fe/binder/expr_binder.h"

#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/expr/build.h"
#include "core/expr/function.h"
#include "fe/binder/function_list.h"
#include "fe/binder/session_functions.h"
#include "fe/binder/window_functions.h"

namespace trawl::fe {
namespace {

using Kind = sql::Expr::Kind;

bool HasTime(const ExprList& operands) {
  return std::ranges::any_of(operands, [](const ExprPtr& operand) { return operand->type.element().is_temporal(); });
}

bool HasUtcOffset(const Expr& expr) {
  if (!expr.is_literal() || !expr.type.is_string() || expr.is_null()) return false;
  const std::optional<ParsedDateTime> parsed = ParseDateTime(Trim(expr.value.text()));
  return parsed && parsed->utc_offset;
}

ExprList ForComparing(ExprList operands) {
  if (std::ranges::none_of(operands, [](const ExprPtr& operand) { return operand->is_call(kCaseless); }))
    return operands;
  for (ExprPtr& operand : operands) operand = MakeCall("lower", {operand});
  return operands;
}

ExprPtr SimpleCase(const ExprList& parts) {
  ExprList searched(parts.begin() + 1, parts.end());
  for (size_t i = 0; i + 1 < searched.size(); i += 2)
    searched[i] = MakeCall("=", ForComparing({parts[0], searched[i]}));
  return MakeCase(std::move(searched));
}

}  // namespace

ExprPtr ExprBinder::Bind(const sql::Expr& expr) {
  return AtPosition(expr.position, [&] { return BindNode(expr); });
}

ExprPtr ExprBinder::BindNode(const sql::Expr& expr) {
  switch (expr.kind) {
    case Kind::kNull:
      return MakeNull();
    case Kind::kBoolean:
      return MakeBoolean(expr.text == "true");
    case Kind::kNumber:
      return MakeNumber(expr.text);
    case Kind::kString:
      RequireUtf8(expr.text);
      return MakeString(expr.text);
    case Kind::kName:
      return resolve_(expr.name, is_inside_aggregate_);
    case Kind::kStar:
      Fail(ErrorCode::kSyntax, "* may stand only in the select list and in count(*)");
    case Kind::kSystemVariable:
      return environment_.SystemVariable(expr.text);
    case Kind::kUserVariable:
      return environment_.UserVariable(expr.text);
    case Kind::kCall:
      return BindCall(expr);
    case Kind::kRow:
      Fail(ErrorCode::kOperandColumns, "Operand should contain 1 column(s); rows can be compared with =, != and IN");
    case Kind::kSubquery:
    case Kind::kExists:
    case Kind::kAnySubquery:
      return BindSubquery(expr);
    default:
      break;
  }
  if (expr.kind == Kind::kIn && expr.children[0].kind == Kind::kRow) {
    ExprList choices;
    for (const sql::Expr& row : std::span(expr.children).subspan(1))
      choices.push_back(RowsEqual(expr.children[0], row));
    return MakeOr(choices);
  }
  ExprList parts = BindAll(expr.children);
  if (expr.kind == Kind::kAnd) return MakeAnd(parts);
  if (expr.kind == Kind::kOr) return MakeOr(parts);
  if (expr.kind == Kind::kCase) return MakeCase(std::move(parts));
  if (expr.kind == Kind::kSimpleCase) return SimpleCase(parts);
  if (expr.kind == Kind::kCast) return MakeCast(InSessionZone(parts, expr.type.is_temporal())[0], expr.type);
  parts = ForComparing(InSessionZone(parts, HasTime(parts)));
  if (expr.kind == Kind::kIn) return MakeIn(parts[0], {parts.begin() + 1, parts.end()});
  return MakeAnd({MakeCall(">=", {parts[0], parts[1]}), MakeCall("<=", {parts[0], parts[2]})});
}

ExprList ExprBinder::BindAll(const std::vector<sql::Expr>& exprs) {
  ExprList bound;
  bound.reserve(exprs.size());
  for (const sql::Expr& expr : exprs) bound.push_back(Bind(expr));
  return bound;
}

// A literal such as '2024-03-01T10:00:00Z' names an instant, which is some wall-clock time in the session's zone.
ExprList ExprBinder::InSessionZone(ExprList operands, bool meets_time) const {
  for (ExprPtr& operand : operands) {
    if (meets_time && HasUtcOffset(*operand)) {
      operand = MakeCall("from_iso8601", {operand, MakeString(environment_.facts().time_zone)});
    }
  }
  return operands;
}

ExprPtr ExprBinder::BindSubquery(const sql::Expr& expr) {
  if (!bind_subquery_) Fail(ErrorCode::kNotSupported, "A subquery cannot stand here");
  const bool is_of_row = !expr.children.empty() && expr.children[0].kind == Kind::kRow && expr.text == "=";
  return bind_subquery_(expr, BindAll(is_of_row ? expr.children[0].children : expr.children));
}

ExprPtr ExprBinder::RowsEqual(const sql::Expr& a, const sql::Expr& b) {
  if (b.kind != Kind::kRow || a.children.size() != b.children.size())
    Fail(ErrorCode::kOperandColumns, "Operand should contain {} column(s)", a.children.size());
  ExprList equalities;
  for (size_t i = 0; i < a.children.size(); ++i)
    equalities.push_back(BindCall({Kind::kCall, "=", {a.children[i], b.children[i]}}));
  return MakeAnd(equalities);
}

ExprPtr ExprBinder::BindCall(const sql::Expr& call) {
  if ((call.text == "=" || call.text == "!=") && call.children[0].kind == Kind::kRow) {
    const ExprPtr equal = RowsEqual(call.children[0], call.children[1]);
    return call.text == "=" ? equal : MakeNot(equal);
  }
  if (call.text == "interval") Fail(ErrorCode::kSyntax, "An INTERVAL can only be added to a date, or taken from one");
  CheckFunctionExists(call.text);
  if (call.clauses && call.clauses->ignores_nulls && !(call.window && TakesIgnoreNulls(call.text)))
    Fail(ErrorCode::kSyntax, "{} takes no IGNORE NULLS", call.text);
  if (call.window) {
    if (!bind_window_ || is_inside_aggregate_)
      Fail(ErrorCode::kMisplacedAggregate,
           "A window function may stand only in the select list and in ORDER BY, outside aggregates");
    return bind_window_(call, *this);
  }
  if (Grouping::IsAggregate(call.text)) return BindAggregate(call);
  if (WindowFunctions().contains(call.text))
    Fail(ErrorCode::kSyntax, "{} is a window function, and needs OVER", call.text);
  if (call.is_distinct || call.clauses)
    Fail(ErrorCode::kSyntax, "DISTINCT and ORDER BY may stand only in an aggregate, not in {}", call.text);
  ExprList arguments = BindAll(call.children);
  if (call.text == "=" || call.text == "!=" || call.text == "like") arguments = ForComparing(std::move(arguments));
  if (ExprPtr value = BindSessionFunction(call.text, arguments, environment_.facts())) return value;
  if (BuiltInFunctions().TakesSessionZone(call.text)) arguments.push_back(MakeString(environment_.facts().time_zone));
  ExprPtr bound = MakeCall(call.text, arguments);
  const auto is_cast_to_time = [](const ExprPtr& node) {
    return node->is_call("cast") && node->type.is_temporal() && HasUtcOffset(*node->children[0]);
  };
  // Only now is it known which strings the function takes as times.
  const bool meets_time = is_cast_to_time(bound) || std::ranges::any_of(bound->children, is_cast_to_time);
  return meets_time ? MakeCall(call.text, InSessionZone(arguments, true)) : bound;
}

AggregateUse ExprBinder::BindArguments(const sql::Expr& call) {
  const bool counts_rows = call.text == "count" && call.children.size() == 1 && call.children[0].kind == Kind::kStar;
  AggregateUse use{call.text, counts_rows ? ExprList() : BindAll(call.children), call.is_distinct};
  if (!call.clauses) return use;
  use.separator = call.clauses->separator.value_or(use.separator);
  for (const sql::OrderItem& item : call.clauses->order_by) {
    // As in MySQL, a number stands for an argument.
    const size_t number = item.expr.kind == Kind::kNumber ? ParseInteger<size_t>(item.expr.text).value_or(0) : 0;
    use.order.push_back({number > 0 && number <= use.arguments.size() ? use.arguments[number - 1] : Bind(item.expr),
                         item.descending, item.nulls_first});
  }
  return use;
}

ExprPtr ExprBinder::BindAggregate(const sql::Expr& call) {
  if (grouping_ == nullptr || is_inside_aggregate_)
    Fail(ErrorCode::kMisplacedAggregate, "Invalid use of group function {}", call.text);
  is_inside_aggregate_ = true;
  const AggregateUse use = BindArguments(call);
  is_inside_aggregate_ = false;
  return grouping_->AddCall(use);
}

}  // namespace trawl::fe
