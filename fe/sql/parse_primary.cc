#include <algorithm>
#include <optional>

#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

using Kind = Expr::Kind;

std::vector<Expr> ParseExprList(TokenCursor& in, std::string_view closing) {
  std::vector<Expr> list;
  if (!in.Sees(closing)) list = in.List([&] { return ParseExpr(in); });
  in.Expect(closing);
  return list;
}

Expr CastOf(Expr operand, const ColumnDef& type) {
  Expr cast = Call("", std::move(operand));
  cast.kind = Kind::kCast;
  cast.type = type.type;
  if (type.max_length == 0) return cast;
  return Call("left", std::move(cast), MakeNode(Kind::kNumber, std::to_string(type.max_length)));
}

Expr ParseCase(TokenCursor& in) {
  const bool has_operand = !in.Sees("WHEN");
  std::vector<Expr> parts;
  if (has_operand) parts.push_back(ParseExpr(in));
  in.Expect("WHEN");
  do {
    parts.push_back(ParseExpr(in));
    in.Expect("THEN");
    parts.push_back(ParseExpr(in));
  } while (in.Accept("WHEN"));
  parts.push_back(in.Accept("ELSE") ? ParseExpr(in) : Expr());
  in.Expect("END");
  return MakeNode(has_operand ? Kind::kSimpleCase : Kind::kCase, "", std::move(parts));
}

Expr ParseTrim(TokenCursor& in) {
  const char* function = in.Accept("LEADING") ? "ltrim" : in.Accept("TRAILING") ? "rtrim" : "trim";
  in.Accept("BOTH");
  if (in.Accept("FROM")) return Call(function, ParseExpr(in));
  Expr first = ParseExpr(in);
  if (in.Accept(",")) return Call(function, std::move(first), ParseExpr(in));
  return in.Accept("FROM") ? Call(function, ParseExpr(in), std::move(first)) : Call(function, std::move(first));
}

// The arguments of the functions that have words of their own between their parentheses.
std::optional<Expr> ParseSpecialArguments(TokenCursor& in, const std::string& function) {
  if (function == "cast" || function == "convert") {
    Expr operand = ParseExpr(in);
    if (function == "convert" && in.Accept("USING")) {
      in.Take();
      return CastOf(std::move(operand), {"", kString});
    }
    in.Expect(function == "cast" ? "AS" : ",");
    return CastOf(std::move(operand), ParseType(in));
  }
  if (function == "extract") {
    const std::string unit = ParseTimeUnit(in).text;
    in.Expect("FROM");
    return Call(unit, ParseExpr(in));
  }
  if (function == "position") {
    Expr needle = ParseArithmetic(in);
    in.Expect("IN");
    return Call("locate", std::move(needle), ParseExpr(in));
  }
  return function == "trim" ? std::optional(ParseTrim(in)) : std::nullopt;
}

Expr ParseArguments(TokenCursor& in, const std::string& function) {
  if (std::optional<Expr> special = ParseSpecialArguments(in, function)) return std::move(*special);
  const bool is_distinct = in.Accept("DISTINCT");
  if (!is_distinct) in.Accept("ALL");
  bool ignores_nulls = false;
  std::vector<Expr> arguments;
  if (in.Accept("*")) {
    arguments.push_back(MakeNode(Kind::kStar, ""));
  } else if (!in.Sees(")")) {
    const bool starts_with_unit = function == "timestampdiff" || function == "timestampadd";
    const bool has_words = function == "substring" || function == "substr";
    do {
      Expr argument = starts_with_unit && arguments.empty() ? ParseTimeUnit(in) : ParseExpr(in);
      if (argument.kind == Kind::kCall && argument.text == "interval") {
        std::ranges::move(argument.children, std::back_inserter(arguments));
      } else {
        arguments.push_back(std::move(argument));
      }
      ignores_nulls |= in.Accept("IGNORE NULLS");
    } while (in.Accept(",") || (has_words && in.AcceptAny({"FROM", "FOR"})));
  }
  Expr call = MakeNode(Kind::kCall, function, std::move(arguments));
  call.is_distinct = is_distinct;
  if (ignores_nulls) call.clauses = std::make_shared<const CallClauses>(CallClauses{.ignores_nulls = true});
  return call;
}

// They stand within the call's parentheses, or after them.
void ParseClauses(TokenCursor& in, bool is_within, Expr& call) {
  CallClauses clauses = call.clauses ? *call.clauses : CallClauses();
  const size_t begin = in.Peek().begin;
  if (is_within ? in.Accept("ORDER BY") : clauses.order_by.empty() && in.Accept("WITHIN GROUP ( ORDER BY")) {
    clauses.order_by = in.List([&] { return ParseOrderItem(in); });
    for (const OrderItem& item : clauses.order_by) call.depth = std::max(call.depth, item.expr.depth + 1);
    if (!is_within) in.Expect(")");
  }
  if (is_within && call.text == "group_concat" && in.Accept("SEPARATOR"))
    clauses.separator = in.ExpectString("a separator");
  clauses.ignores_nulls |= !in.Accept("RESPECT NULLS") && in.Accept("IGNORE NULLS");
  if (in.Peek().begin != begin) call.clauses = std::make_shared<const CallClauses>(std::move(clauses));
}

Expr ParseCall(TokenCursor& in) {
  const std::string function = ToLower(in.Take().text);
  in.Expect("(");
  Expr call = ParseArguments(in, function);
  ParseClauses(in, true, call);
  in.Expect(")");
  if (function == "match") {
    in.Expect("AGAINST (");
    call.children.push_back(ParseArithmetic(in));
    in.Accept("IN NATURAL LANGUAGE MODE");
    if (in.SeesAny({"IN", "WITH"})) TokenCursor::FailUnsupported("this search mode; use query_string() for operators");
    in.Expect(")");
    return MakeNode(Kind::kCall, function, std::move(call.children));
  }
  ParseClauses(in, false, call);
  if (in.Accept("OVER")) call.window = std::make_shared<const Window>(ParseWindow(in));
  return call;
}

Expr ParseVariable(TokenCursor& in) {
  if (in.Accept("@")) return MakeNode(Kind::kUserVariable, ToLower(in.Take().text));
  in.Expect("@@");
  const std::string scope = in.Sees("GLOBAL .") ? "global." : "";
  return MakeNode(Kind::kSystemVariable, scope + ToLower(in.ExpectName("a variable").back()));
}

std::optional<Expr> ParseLiteral(TokenCursor& in) {
  if (in.Is(TokenKind::kNumber)) return MakeNode(Kind::kNumber, in.Take().text);
  if (in.Is(TokenKind::kString, 1) && in.SeesAny({"DATE", "TIMESTAMP", "DATETIME"})) {
    const bool is_date = EqualsIgnoringCase(in.Take().text, "DATE");
    return Call(is_date ? "date" : "timestamp", MakeNode(Kind::kString, in.Take().text));
  }
  if (in.Is(TokenKind::kString, 1) && in.Peek().end == in.Peek(1).begin && in.SeesAny({"X", "B"})) {
    TokenCursor::FailUnsupported("hexadecimal and bit literals");
  }
  if (in.Is(TokenKind::kString, 1)) in.AcceptAny({"_UTF8", "_UTF8MB4", "_BINARY", "N"});
  if (in.Is(TokenKind::kString)) {
    Expr string = MakeNode(Kind::kString, "");
    while (in.Is(TokenKind::kString)) string.text += in.Take().text;
    return string;
  }
  if (in.SeesAny({"TRUE", "FALSE"})) return MakeNode(Kind::kBoolean, ToLower(in.Take().text));
  return in.Accept("NULL") ? std::optional(Expr()) : std::nullopt;
}

}  // namespace

Expr ParseTimeUnit(TokenCursor& in) {
  if (!in.SeesAny(
          {"MICROSECOND", "MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR"})) {
    in.FailExpecting("a unit of time, such as DAY");
  }
  return MakeNode(Kind::kString, ToLower(in.Take().text));
}

Expr ParsePrimary(TokenCursor& in) {
  if (std::optional<Expr> literal = ParseLiteral(in)) return std::move(*literal);
  if (in.Accept("EXISTS")) return {.kind = Kind::kExists, .subquery = ParseSubquery(in)};
  if (SeesSubquery(in)) return {.kind = Kind::kSubquery, .subquery = ParseSubquery(in)};
  if (in.Accept("(")) {
    std::vector<Expr> parts = in.List([&] { return ParseExpr(in); });
    in.Expect(")");
    return parts.size() == 1 ? std::move(parts[0]) : MakeNode(Kind::kRow, "", std::move(parts));
  }
  if (in.AcceptAny({"[", "ARRAY ["})) return MakeNode(Kind::kCall, "array", ParseExprList(in, "]"));
  if (in.SeesAny({"@", "@@"})) return ParseVariable(in);
  if (in.Accept("CASE")) return ParseCase(in);
  if (in.Accept("INTERVAL")) {
    Expr count = ParseExpr(in);
    return Call("interval", std::move(count), ParseTimeUnit(in));
  }
  if (in.Sees("(", 1) && (in.SeesAny({"LEFT", "RIGHT", "MOD"}) || (in.Is(TokenKind::kWord) && in.SeesIdentifier()))) {
    return ParseCall(in);
  }
  if (in.SeesAny({"CURRENT_DATE", "CURRENT_TIMESTAMP", "CURRENT_USER", "LOCALTIME", "LOCALTIMESTAMP", "UTC_DATE",
                  "UTC_TIMESTAMP"})) {
    return Call(ToLower(in.Take().text));
  }
  Expr column = MakeNode(Kind::kName, "");
  column.name = in.ExpectName("an expression");
  if (in.Accept(". *")) column.kind = Kind::kStar;
  return column;
}

}  // namespace trawl::sql
