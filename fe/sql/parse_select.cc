#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <utility>

#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

constexpr size_t kMaxNameBytes = 256;

SelectItem ParseSelectItem(TokenCursor& in) {
  const size_t begin = in.Peek().begin;
  if (in.Accept("*")) return {{.kind = Expr::Kind::kStar, .position = begin}};
  SelectItem item{ParseExpr(in)};
  if (item.expr.kind == Expr::Kind::kStar) return item;
  // A column is left unnamed here, as only the binder knows which part of `a.b` is the column.
  if (item.expr.kind != Expr::Kind::kName) {
    item.name = Abbreviate(item.expr.kind == Expr::Kind::kString ? item.expr.text : in.TextSince(begin), kMaxNameBytes);
  }
  item.name = ParseAlias(in).value_or(item.name);
  return item;
}

std::pair<std::string, Window> ParseNamedWindow(TokenCursor& in) {
  std::string name = in.ExpectIdentifier("a window's name");
  in.Expect("AS");
  return {std::move(name), ParseWindow(in)};
}

Select AllOf(TableReference from) { return {.items = {{MakeNode(Expr::Kind::kStar, "")}}, .from = std::move(from)}; }

// It leaves ORDER BY and LIMIT free for those that may follow it.
Select ParseOperand(TokenCursor& in) {
  if (in.Accept("(")) {
    Select inner = ParseSelect(in);
    in.Expect(")");
    return in.SeesAny({"ORDER", "LIMIT"}) ? AllOf({{}, std::make_shared<const Select>(std::move(inner))}) : inner;
  }
  Select select;
  in.Expect("SELECT");
  select.is_distinct = !in.Accept("ALL") && in.Accept("DISTINCT");
  in.Accept("SQL_NO_CACHE");
  select.items = in.List([&] { return ParseSelectItem(in); });
  if (in.Accept("FROM") && !in.Accept("DUAL")) select.from = ParseFrom(in);
  if (in.Accept("WHERE")) select.where = ParseExpr(in);
  if (in.Accept("GROUP BY")) ParseGroupBy(in, select);
  if (in.Accept("HAVING")) select.having = ParseExpr(in);
  if (in.Accept("WINDOW")) select.windows = in.List([&] { return ParseNamedWindow(in); });
  if (in.Accept("QUALIFY")) select.qualify = ParseExpr(in);
  return select;
}

std::optional<SetOperation::Kind> AcceptSetOperator(TokenCursor& in, bool binds_tightly) {
  using enum SetOperation::Kind;
  if (in.Accept(binds_tightly ? "INTERSECT ALL" : "EXCEPT ALL")) return binds_tightly ? kIntersectAll : kExceptAll;
  if (binds_tightly)
    return in.AcceptAny({"INTERSECT DISTINCT", "INTERSECT"}) ? std::optional(kIntersect) : std::nullopt;
  if (in.Accept("UNION ALL")) return kUnionAll;
  if (in.AcceptAny({"UNION DISTINCT", "UNION"})) return kUnion;
  return in.AcceptAny({"EXCEPT DISTINCT", "EXCEPT"}) ? std::optional(kExcept) : std::nullopt;
}

// INTERSECT binds more tightly than the others. A run of one operator is one node, however long.
Select ParseSetOperations(TokenCursor& in, bool binds_tightly) {
  const auto parse_operand = [&] { return binds_tightly ? ParseOperand(in) : ParseSetOperations(in, true); };
  Select select = parse_operand();
  std::deque<TokenCursor::Nesting> levels;
  for (std::optional<SetOperation::Kind> next = AcceptSetOperator(in, binds_tightly); next;) {
    levels.emplace_back(in);
    SetOperation operation{*next};
    operation.operands.push_back(std::move(select));
    for (; next == operation.kind; next = AcceptSetOperator(in, binds_tightly))
      operation.operands.push_back(parse_operand());
    select = AllOf({.set_operation = std::make_shared<const SetOperation>(std::move(operation))});
  }
  return select;
}

TableReference ParseNamedQuery(TokenCursor& in) {
  TableReference named{.alias = in.ExpectIdentifier("a name")};
  if (in.Sees("(")) named.column_aliases = ParseColumnNames(in);
  in.Expect("AS");
  named.subquery = ParseSubquery(in);
  return named;
}

}  // namespace

OrderItem ParseOrderItem(TokenCursor& in) {
  OrderItem item{ParseExpr(in)};
  item.descending = !in.Accept("ASC") && in.Accept("DESC");
  item.nulls_first = in.Accept("NULLS FIRST") || (!in.Accept("NULLS LAST") && !item.descending);
  return item;
}

std::optional<std::string> ParseAlias(TokenCursor& in) {
  const bool is_announced = in.Accept("AS");
  if (in.Is(TokenKind::kString)) return in.Take().text;
  return is_announced || in.SeesIdentifier() ? std::optional(in.ExpectIdentifier("an alias")) : std::nullopt;
}

void ParseOrderAndLimit(TokenCursor& in, Select& select) {
  if (in.Accept("ORDER BY")) select.order_by = in.List([&] { return ParseOrderItem(in); });
  if (!in.Accept("LIMIT")) return;
  select.limit = in.ExpectCount("a number of rows");
  if (in.Accept(",")) {
    select.offset = std::exchange(*select.limit, in.ExpectCount("a number of rows"));
  } else if (in.Accept("OFFSET")) {
    select.offset = in.ExpectCount("a number of rows");
  }
}

// `((SELECT 1) + 1)` and `((SELECT 1) a JOIN b)` only begin with one.
bool SeesSubquery(const TokenCursor& in) {
  size_t opened = 0;
  while (opened <= TokenCursor::kMaxNesting && in.Sees("(", opened)) ++opened;
  if (opened == 0 || !(in.Sees("SELECT", opened) || in.Sees("WITH", opened))) return false;
  for (size_t ahead = opened, depth = opened; opened > 1 && !in.Is(TokenKind::kEnd, ahead); ++ahead) {
    depth += in.Sees("(", ahead) ? 1 : 0;
    if (!in.Sees(")", ahead) || --depth >= opened) continue;
    const auto follows = [&](const char* word) { return in.Sees(word, ahead + 1); };
    if (!std::ranges::any_of(std::array{")", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT"}, follows)) return false;
    opened = depth;
  }
  return true;
}

std::shared_ptr<const Select> ParseSubquery(TokenCursor& in) {
  in.Expect("(");
  auto select = std::make_shared<const Select>(ParseSelect(in));
  in.Expect(")");
  return select;
}

Select ParseSelect(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  if (in.Sees("WITH RECURSIVE")) TokenCursor::FailUnsupported("WITH RECURSIVE");
  std::vector<TableReference> with;
  if (in.Accept("WITH")) with = in.List([&] { return ParseNamedQuery(in); });
  Select select = ParseSetOperations(in, false);
  select.with.insert(select.with.begin(), with.begin(), with.end());
  ParseOrderAndLimit(in, select);
  return select;
}

}  // namespace trawl::sql
