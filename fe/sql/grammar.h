#pragma once

#include <optional>

#include "fe/sql/statement.h"
#include "fe/sql/token_cursor.h"

namespace trawl::sql {

// The rules of the recursive descent that one file of this folder needs from another.

Expr ParseExpr(TokenCursor& in);
// An expression with no comparison or logic at its top, such as may stand before IN.
Expr ParseArithmetic(TokenCursor& in);
Expr ParsePrimary(TokenCursor& in);
// The unit of an INTERVAL, as a string literal.
Expr ParseTimeUnit(TokenCursor& in);

// `time + INTERVAL n unit` is a call of date_add.
Expr Combine(std::string_view function, Expr left, Expr right);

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
TableReference ParseFrom(TokenCursor& in);
std::optional<std::string> ParseAlias(TokenCursor& in);
// A query in parentheses.
bool SeesSubquery(const TokenCursor& in);
std::shared_ptr<const Select> ParseSubquery(TokenCursor& in);
OrderItem ParseOrderItem(TokenCursor& in);
void ParseOrderAndLimit(TokenCursor& in, Select& select);

// These begin after GROUP BY, and after OVER or AS.
void ParseGroupBy(TokenCursor& in, Select& select);
Window ParseWindow(TokenCursor& in);

// In parentheses.
Properties ParseProperties(TokenCursor& in);
Names ParseColumnNames(TokenCursor& in);

// These begin after COMMENT, and after the index's name.
std::string ParseComment(TokenCursor& in);
IndexSpec ParseIndexBody(TokenCursor& in, IndexSpec index);

ColumnSpec ParseColumn(TokenCursor& in);
PartitionSpec ParsePartition(TokenCursor& in);

// Each gives nothing if its clause is not there.
std::optional<size_t> ParseBuckets(TokenCursor& in);
Names ParsePartitionNames(TokenCursor& in);

// Each begins after its first keyword.
Statement ParseCreate(TokenCursor& in);
Statement ParseDrop(TokenCursor& in);
Statement ParseAlter(TokenCursor& in);
AlterNodes ParseNodes(TokenCursor& in, AlterNodes::Action action);
Show ParseShow(TokenCursor& in);
RenameTables ParseRename(TokenCursor& in);
Insert ParseInsert(TokenCursor& in);
Insert ParseTruncate(TokenCursor& in);
Modify ParseUpdate(TokenCursor& in);
Modify ParseDelete(TokenCursor& in);
Load ParseLoad(TokenCursor& in);

AccountName ParseAccountName(TokenCursor& in);
// These begin after USER, after SET PASSWORD, and after GRANT or REVOKE.
ChangeAccounts ParseUsers(TokenCursor& in, ChangeAccounts::Action action);
ChangeAccounts ParseSetPassword(TokenCursor& in);
Grant ParseGrant(TokenCursor& in, bool revokes);

// Each begins after TABLE or INDEX, and the first after the name too.
Statement ParseAlterTable(TokenCursor& in, Name name);
Statement ParseCreateTable(TokenCursor& in, bool is_external);
AlterTable ParseCreateIndex(TokenCursor& in);
AlterTable ParseDropIndex(TokenCursor& in);

}  // namespace trawl::sql
