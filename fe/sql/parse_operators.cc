#include <algorithm>
#include <array>
#include <map>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/expr.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

using Kind = Expr::Kind;

struct BinaryOperator {
  std::string_view token;
  std::string_view function;
  int precedence;
};

constexpr auto kArithmetic = std::to_array<BinaryOperator>({{"|", "|", 1},
                                                            {"&", "&", 2},
                                                            {"<<", "<<", 3},
                                                            {">>", ">>", 3},
                                                            {"+", "+", 4},
                                                            {"-", "-", 4},
                                                            {"*", "*", 5},
                                                            {"/", "/", 5},
                                                            {"%", "%", 5},
                                                            {"MOD", "%", 5},
                                                            {"DIV", "div", 5},
                                                            {"^", "^", 6}});

Expr ParsePostfix(TokenCursor& in) {
  const size_t position = in.Peek().begin;
  Expr operand = ParsePrimary(in);
  operand.position = position;
  while (true) {
    if (in.Accept("[")) {
      operand = Call("element_at", std::move(operand), ParseExpr(in));
      in.Expect("]");
    } else if (in.SeesAny({"->", "->>"})) {
      const bool unquotes = in.Take().text == "->>";
      operand = Call(unquotes ? "get_json_string" : "json_extract", std::move(operand),
                     MakeNode(Kind::kString, in.ExpectString("a JSON path")));
    } else if (in.Accept("COLLATE")) {
      if (!ToLower(in.Take().text).ends_with("_bin"))
        TokenCursor::FailUnsupported("this collation; strings compare by their bytes");
    } else {
      return operand;
    }
  }
}

Expr ParseUnary(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  if (in.Sees("-") && in.Is(TokenKind::kNumber, 1)) {  // so that the least BIGINT is one
    in.Take();
    return MakeNode(Kind::kNumber, "-" + in.Take().text);
  }
  if (in.AcceptAny({"+", "BINARY"})) return ParseUnary(in);
  if (in.Accept("!")) return Call("not", ParseUnary(in));
  if (!in.SeesAny({"-", "~"})) return ParsePostfix(in);
  std::string symbol = in.Take().text;
  return Call(std::move(symbol), ParseUnary(in));
}

Expr ParseBinary(TokenCursor& in, int min_precedence) {
  Expr left = ParseUnary(in);
  while (true) {
    const auto* next =
        std::ranges::find_if(kArithmetic, [&](const BinaryOperator& entry) { return in.Sees(entry.token); });
    if (next == kArithmetic.end() || next->precedence < min_precedence) return left;
    in.Take();
    left = Combine(next->function, std::move(left), ParseBinary(in, next->precedence + 1));
  }
}

Expr Negated(Expr expr, bool is_negated) { return is_negated ? Call("not", std::move(expr)) : std::move(expr); }

Expr ParseIs(TokenCursor& in, Expr operand) {
  const bool is_negated = in.Accept("NOT");
  if (in.AcceptAny({"NULL", "UNKNOWN"})) return Negated(Call("isnull", std::move(operand)), is_negated);
  if (in.Accept("DISTINCT FROM")) return Negated(Call("<=>", std::move(operand), ParseArithmetic(in)), !is_negated);
  if (!in.SeesAny({"TRUE", "FALSE"})) in.FailExpecting("NULL, TRUE or FALSE");
  const bool wants_true = EqualsIgnoringCase(in.Take().text, "TRUE");
  Expr falsity = Call("not", std::move(operand));
  return Negated(Call("ifnull", Negated(std::move(falsity), wants_true), MakeNode(Kind::kBoolean, "false")),
                 is_negated);
}

Expr ParseAny(TokenCursor& in, std::string comparison, Expr operand) {
  Expr any = Call(std::move(comparison), std::move(operand));
  any.kind = Kind::kAnySubquery;
  any.subquery = ParseSubquery(in);
  return any;
}

// `a < ALL (q)` is `NOT a >= ANY (q)`.
Expr ParseRightSide(TokenCursor& in, const std::string& comparison, Expr left, Expr (*parse_operand)(TokenCursor&)) {
  static const std::map<std::string, std::string> kOpposites = {{"=", "!="}, {"!=", "="}, {"<", ">="},
                                                                {">=", "<"}, {">", "<="}, {"<=", ">"}};
  if (comparison == "<=>" || !in.SeesAny({"ANY (", "SOME (", "ALL ("}))
    return Call(comparison, std::move(left), parse_operand(in));
  const bool is_all = EqualsIgnoringCase(in.Take().text, "ALL");
  return Negated(ParseAny(in, is_all ? kOpposites.at(comparison) : comparison, std::move(left)), is_all);
}

// What follows [NOT] after an operand.
Expr ParseMembership(TokenCursor& in, Expr operand) {
  const bool is_in = in.Accept("IN");
  if (is_in && SeesSubquery(in)) return ParseAny(in, "=", std::move(operand));
  std::vector<Expr> parts;
  parts.push_back(std::move(operand));
  if (is_in) {
    in.Expect("(");
    do {
      parts.push_back(ParseExpr(in));
    } while (in.Accept(","));
    in.Expect(")");
    return MakeNode(Kind::kIn, "", std::move(parts));
  }
  const std::string keyword = ToLower(in.Take().text);
  parts.push_back(ParseArithmetic(in));
  if (keyword == "between") {
    in.Expect("AND");
    parts.push_back(ParseArithmetic(in));
    return MakeNode(Kind::kBetween, "", std::move(parts));
  }
  if (keyword == "like" && in.Accept("ESCAPE")) parts.push_back(ParseArithmetic(in));
  return MakeNode(Kind::kCall, keyword == "like" ? "like" : "regexp", std::move(parts));
}

Expr ParsePredicate(TokenCursor& in) {
  Expr operand = ParseArithmetic(in);
  const auto is_membership = [&](size_t ahead) {
    return std::ranges::any_of(std::array{"IN", "BETWEEN", "LIKE", "REGEXP", "RLIKE"},
                               [&](const char* keyword) { return in.Sees(keyword, ahead); });
  };
  while (is_membership(in.Sees("NOT") ? 1 : 0)) {
    const bool is_negated = in.Accept("NOT");
    operand = Negated(ParseMembership(in, std::move(operand)), is_negated);
  }
  return operand;
}

Expr ParseComparison(TokenCursor& in) {
  if (in.Accept("NOT")) {
    const TokenCursor::Nesting nesting(in);
    return Call("not", ParseComparison(in));
  }
  Expr left = ParsePredicate(in);
  while (true) {
    if (in.Accept("IS")) {
      left = ParseIs(in, std::move(left));
    } else if (in.SeesAny({"=", "!=", "<>", "<", "<=", ">", ">=", "<=>"})) {
      const std::string symbol = in.Take().text;
      left = ParseRightSide(in, symbol == "<>" ? "!=" : symbol, std::move(left), ParsePredicate);
    } else {
      return left;
    }
  }
}

// A run of AND or OR is one node, however long.
Expr ParseRun(TokenCursor& in, Kind kind, std::initializer_list<std::string_view> joiners,
              Expr (*parse)(TokenCursor&)) {
  Expr first = parse(in);
  if (!in.SeesAny(joiners)) return first;
  std::vector<Expr> operands;
  operands.push_back(std::move(first));
  while (in.AcceptAny(joiners)) operands.push_back(parse(in));
  return MakeNode(kind, "", std::move(operands));
}

Expr ParseXor(TokenCursor& in) {
  Expr left = ParseRun(in, Kind::kAnd, {"AND", "&&"}, ParseComparison);
  while (in.Accept("XOR"))
    left = Call("xor", std::move(left), ParseRun(in, Kind::kAnd, {"AND", "&&"}, ParseComparison));
  return left;
}

}  // namespace

Expr Combine(std::string_view function, Expr left, Expr right) {
  const auto is_interval = [](const Expr& expr) { return expr.kind == Kind::kCall && expr.text == "interval"; };
  if (function == "+" && is_interval(left)) std::swap(left, right);
  if (!is_interval(right) || (function != "+" && function != "-")) {
    return Call(std::string(function), std::move(left), std::move(right));
  }
  return Call(function == "+" ? "date_add" : "date_sub", std::move(left), std::move(right.children[0]),
              std::move(right.children[1]));
}

Expr ParseExpr(TokenCursor& in) { return ParseRun(in, Kind::kOr, {"OR", "||"}, ParseXor); }

Expr ParseArithmetic(TokenCursor& in) { return ParseBinary(in, 0); }

Expr MakeNode(Expr::Kind kind, std::string text, std::vector<Expr> children) {
  Expr node{kind, std::move(text), std::move(children)};
  if (!node.children.empty()) node.position = node.children[0].position;
  for (const Expr& child : node.children) node.depth = std::max(node.depth, child.depth + 1);
  if (node.depth > kMaxExprDepth) Fail(ErrorCode::kSyntax, "An expression is more than {} levels deep", kMaxExprDepth);
  return node;
}

}  // namespace trawl::sql
