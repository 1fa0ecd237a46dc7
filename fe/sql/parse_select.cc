#include <optional>
#include <utility>

#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

constexpr size_t kMaxNameBytes = 256;

std::optional<std::string> ParseAlias(TokenCursor& in) {
  const bool is_announced = in.Accept("AS");
  if (in.Is(TokenKind::kString)) return in.Take().text;
  return is_announced || in.SeesIdentifier() ? std::optional(in.ExpectIdentifier("an alias")) : std::nullopt;
}

SelectItem ParseSelectItem(TokenCursor& in) {
  if (in.Accept("*")) return {MakeNode(Expr::Kind::kStar, "")};
  const size_t begin = in.Peek().begin;
  SelectItem item{ParseExpr(in)};
  if (item.expr.kind == Expr::Kind::kStar) return item;
  // A column is left unnamed here, as only the binder knows which part of `a.b` is the column.
  if (item.expr.kind != Expr::Kind::kName) {
    item.name = Abbreviate(item.expr.kind == Expr::Kind::kString ? item.expr.text : in.TextSince(begin), kMaxNameBytes);
  }
  item.name = ParseAlias(in).value_or(item.name);
  return item;
}

TableReference ParseTableReference(TokenCursor& in) {
  TableReference table;
  if (in.Accept("(")) {
    table.subquery = std::make_shared<const Select>(ParseSelect(in));
    in.Expect(")");
  } else {
    table.name = in.ExpectName("a table");
  }
  table.alias = ParseAlias(in).value_or("");
  if (table.subquery && in.Accept("(")) {
    table.column_aliases = in.List([&] { return in.ExpectIdentifier("a column name"); });
    in.Expect(")");
  }
  if (in.SeesAny({",", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "STRAIGHT_JOIN"})) {
    TokenCursor::FailUnsupported("joins");
  }
  return table;
}

OrderItem ParseOrderItem(TokenCursor& in) {
  OrderItem item{ParseExpr(in)};
  item.descending = !in.Accept("ASC") && in.Accept("DESC");
  item.nulls_first = in.Accept("NULLS FIRST") || (!in.Accept("NULLS LAST") && !item.descending);
  return item;
}

}  // namespace

void ParseOrderAndLimit(TokenCursor& in, Select& select) {
  if (in.SeesAny({"UNION", "INTERSECT", "EXCEPT"})) TokenCursor::FailUnsupported(ToUpper(in.Peek().text));
  if (in.Accept("ORDER BY")) select.order_by = in.List([&] { return ParseOrderItem(in); });
  if (!in.Accept("LIMIT")) return;
  select.limit = in.ExpectCount("a number of rows");
  if (in.Accept(",")) {
    select.offset = std::exchange(*select.limit, in.ExpectCount("a number of rows"));
  } else if (in.Accept("OFFSET")) {
    select.offset = in.ExpectCount("a number of rows");
  }
}

Select ParseSelect(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  if (in.Sees("WITH")) TokenCursor::FailUnsupported("WITH");
  Select select;
  if (in.Accept("(")) {
    Select inner = ParseSelect(in);
    in.Expect(")");
    if (!in.SeesAny({"ORDER", "LIMIT", "UNION"})) return inner;
    select.items.push_back({MakeNode(Expr::Kind::kStar, "")});
    select.from = TableReference{{}, std::make_shared<const Select>(std::move(inner))};
    ParseOrderAndLimit(in, select);
    return select;
  }
  in.Expect("SELECT");
  select.is_distinct = !in.Accept("ALL") && in.Accept("DISTINCT");
  in.Accept("SQL_NO_CACHE");
  select.items = in.List([&] { return ParseSelectItem(in); });
  if (in.Accept("FROM") && !in.Accept("DUAL")) select.from = ParseTableReference(in);
  if (in.Accept("WHERE")) select.where = ParseExpr(in);
  if (in.Accept("GROUP BY")) {
    if (in.SeesAny({"ROLLUP (", "CUBE (", "GROUPING SETS"})) TokenCursor::FailUnsupported("ROLLUP and GROUPING SETS");
    select.group_by = in.List([&] { return ParseExpr(in); });
    if (in.Sees("WITH ROLLUP")) TokenCursor::FailUnsupported("ROLLUP and GROUPING SETS");
  }
  if (in.Accept("HAVING")) select.having = ParseExpr(in);
  ParseOrderAndLimit(in, select);
  return select;
}

}  // namespace trawl::sql
