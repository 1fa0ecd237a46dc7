#pragma once

#include "fe/sql/ast.h"
#include "fe/sql/token_cursor.h"

namespace trawl::sql {

// The rules of the recursive descent that one file of this folder needs from another.

Expr ParseExpr(TokenCursor& in);
// An expression with no comparison or logic at its top, such as may stand before IN.
Expr ParseArithmetic(TokenCursor& in);
Expr ParsePrimary(TokenCursor& in);
// The unit of an INTERVAL, as a string literal.
Expr ParseTimeUnit(TokenCursor& in);

// Fails if that makes the tree too deep.
Expr MakeNode(Expr::Kind kind, std::string text, std::vector<Expr> children = {});

template <typename... Children>
Expr Call(std::string function, Children... children) {
  std::vector<Expr> list;
  (list.push_back(std::move(children)), ...);
  return MakeNode(Expr::Kind::kCall, std::move(function), std::move(list));
}

// The type alone: a column with no name.
ColumnDef ParseType(TokenCursor& in);

Select ParseSelect(TokenCursor& in);

// Each begins after its first keyword.
Statement ParseCreate(TokenCursor& in);
Statement ParseDrop(TokenCursor& in);
Statement ParseAlter(TokenCursor& in);

}  // namespace trawl::sql
