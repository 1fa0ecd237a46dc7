#include "fe/sql/parser.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

Assignment AssignText(std::string variable, std::string text) {
  return {std::move(variable), false, MakeNode(Expr::Kind::kString, std::move(text))};
}

void ParseTransactionCharacteristics(TokenCursor& in, Set& set) {
  do {
    if (in.Accept("ISOLATION LEVEL")) {
      std::string level = ToUpper(in.Take().text);
      if (level != "SERIALIZABLE") level += "-" + ToUpper(in.Take().text);
      set.assignments.push_back(AssignText("transaction_isolation", level));
    } else {
      const bool is_read_only = in.Accept("READ ONLY");
      if (!is_read_only) in.Expect("READ WRITE");
      set.assignments.push_back(AssignText("transaction_read_only", is_read_only ? "ON" : "OFF"));
    }
  } while (in.Accept(","));
}

void ParseAssignment(TokenCursor& in, Set& set) {
  if (in.AcceptAny({"NAMES", "CHARACTER SET", "CHARSET"})) {
    const std::string name = in.Take().text;
    for (const char* role : {"client", "connection", "results"}) {
      set.assignments.push_back(AssignText(fmt::format("character_set_{}", role), name));
    }
    if (in.Accept("COLLATE")) set.assignments.push_back(AssignText("collation_connection", in.Take().text));
    return;
  }
  if (in.SeesAny({"GLOBAL", "PERSIST", "@@ GLOBAL ."})) TokenCursor::FailUnsupported("SET GLOBAL");
  in.AcceptAny({"SESSION", "LOCAL", "@@"});
  if (in.Accept("TRANSACTION")) return ParseTransactionCharacteristics(in, set);
  Assignment& assignment = set.assignments.emplace_back();
  assignment.is_user_variable = in.Accept("@");
  assignment.variable = ToLower(assignment.is_user_variable ? in.Take().text : in.ExpectName("a variable").back());
  if (!in.Accept(":=")) in.Expect("=");
  if (in.Accept("DEFAULT")) return;
  // A bare word, such as ON or packed, stands for itself.
  const bool is_bare_word = !assignment.is_user_variable && in.Is(TokenKind::kWord) &&
                            !in.SeesAny({"NULL", "TRUE", "FALSE"}) && (in.Is(TokenKind::kEnd, 1) || in.Sees(",", 1));
  assignment.value = is_bare_word ? MakeNode(Expr::Kind::kString, in.Take().text) : ParseExpr(in);
}

Statement ParseSet(TokenCursor& in) {
  if (in.Sees("CATALOG") && !in.Sees("=", 1)) {
    in.Take();
    return Use{ObjectKind::kCatalog, {in.Is(TokenKind::kString) ? in.Take().text : in.ExpectIdentifier("a catalog")}};
  }
  if (in.Accept("PASSWORD")) return ParseSetPassword(in);
  Set set;
  if (in.Accept("TRANSACTION")) {  // with no SESSION, it is for the next transaction alone
    ParseTransactionCharacteristics(in, set);
    return Set();
  }
  do {
    ParseAssignment(in, set);
  } while (in.Accept(","));
  return set;
}

Statement ParseExplain(TokenCursor& in) {
  const bool analyzes = in.Accept("ANALYZE");
  const bool is_json = in.Accept("FORMAT = JSON");
  in.AcceptAny({"FORMAT = TREE", "FORMAT = TRADITIONAL"});
  if (in.SeesAny({"VERBOSE SELECT", "COSTS SELECT"})) in.Take();
  if (analyzes || is_json || in.SeesAny({"SELECT", "WITH", "("})) return Explain{ParseSelect(in), analyzes, is_json};
  return Show{Show::Subject::kColumns, false, in.ExpectName("a table or a SELECT")};
}

Statement ParseAny(TokenCursor& in) {
  if (in.SeesAny({"SELECT", "WITH", "("})) return ParseSelect(in);
  if (in.AcceptAny({"EXPLAIN", "DESCRIBE", "DESC"})) return ParseExplain(in);
  if (in.Accept("CREATE")) return ParseCreate(in);
  if (in.Accept("DROP")) return ParseDrop(in);
  if (in.Accept("ALTER")) return ParseAlter(in);
  if (in.Accept("CANCEL DECOMMISSION BACKEND")) return ParseNodes(in, AlterNodes::Action::kCancelDecommission);
  if (const bool revokes = in.Accept("REVOKE"); revokes || in.Accept("GRANT")) return ParseGrant(in, revokes);
  if (in.Accept("FLUSH PRIVILEGES")) return Set();  // grants hold at once
  if (in.Accept("SET")) return ParseSet(in);
  if (in.Accept("SHOW")) return ParseShow(in);
  if (in.Accept("USE")) return Use{ObjectKind::kDatabase, in.ExpectName("a database")};
  if (in.Accept("SWITCH")) return Use{ObjectKind::kCatalog, {in.ExpectIdentifier("a catalog")}};
  if (in.Accept("KILL")) {
    const bool only_query = !in.Accept("CONNECTION") && in.Accept("QUERY");
    // DBeaver binds the id as a string.
    const std::optional<uint64_t> quoted =
        in.Is(TokenKind::kString) ? ParseInteger<uint64_t>(in.Peek().text) : std::nullopt;
    if (quoted) in.Take();
    return Kill{quoted ? *quoted : in.ExpectCount("a connection id"), only_query};
  }
  using enum TransactionControl;
  const TransactionControl control = in.Sees("COMMIT") ? kCommit : in.Sees("ROLLBACK") ? kRollback : kBegin;
  if (in.AcceptAny({"BEGIN", "START TRANSACTION", "COMMIT", "ROLLBACK"})) {
    in.AcceptAny({"WORK", "READ WRITE", "WITH CONSISTENT SNAPSHOT"});
    return control == kBegin && in.Accept("READ ONLY") ? kBeginReadOnly : control;
  }
  if (in.AcceptAny({"INSERT", "REPLACE"})) return ParseInsert(in);
  if (in.Accept("UPDATE")) return ParseUpdate(in);
  if (in.Accept("DELETE")) return ParseDelete(in);
  if (in.Accept("TRUNCATE")) return ParseTruncate(in);
  if (in.Accept("LOAD")) return ParseLoad(in);
  if (in.Accept("RENAME")) return ParseRename(in);
  if (in.Is(TokenKind::kEnd)) Fail(ErrorCode::kEmptyQuery, "Query was empty");
  in.FailExpecting("a statement");
}

}  // namespace

Statement ParseStatement(std::string_view sql, size_t& position) {
  TokenCursor in(sql, LexStatement(sql, position));
  const auto parse = [&] {
    try {
      return ParseAny(in);
    } catch (Error& error) {
      if (error.code() == ErrorCode::kNotSupported) error.position = in.Peek().begin;
      throw;
    }
  };
  Statement statement = parse();
  if (!in.Is(TokenKind::kEnd)) in.FailExpecting("the end of the statement");
  return statement;
}

}  // namespace trawl::sql
