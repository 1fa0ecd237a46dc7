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
  Set set;
  do {
    ParseAssignment(in, set);
  } while (in.Accept(","));
  return set;
}

Show ParseShow(TokenCursor& in) {
  using enum Show::Subject;
  static const std::vector<std::pair<std::string_view, Show::Subject>> kSubjects = {{"BACKENDS", kBackends},
                                                                                    {"CATALOGS", kCatalogs},
                                                                                    {"COLUMNS", kColumns},
                                                                                    {"FIELDS", kColumns},
                                                                                    {"CREATE CATALOG", kCreateCatalog},
                                                                                    {"CREATE TABLE", kCreateTable},
                                                                                    {"CREATE VIEW", kCreateTable},
                                                                                    {"DATABASES", kDatabases},
                                                                                    {"SCHEMAS", kDatabases},
                                                                                    {"FRONTENDS", kFrontends},
                                                                                    {"FUNCTIONS", kFunctions},
                                                                                    {"HEALTH", kHealth},
                                                                                    {"INDEX", kIndexes},
                                                                                    {"INDEXES", kIndexes},
                                                                                    {"KEYS", kIndexes},
                                                                                    {"PARTITIONS", kPartitions},
                                                                                    {"PROCESSLIST", kProcessList},
                                                                                    {"TABLET", kTablets},
                                                                                    {"TABLETS", kTablets},
                                                                                    {"TABLES", kTables},
                                                                                    {"TABLE STATUS", kTableStatus},
                                                                                    {"VARIABLES", kVariables},
                                                                                    {"WARNINGS", kWarnings}};
  Show show;
  show.is_full = in.Accept("FULL");
  in.AcceptAny({"SESSION", "GLOBAL"});
  const auto found = std::ranges::find_if(kSubjects, [&](const auto& entry) { return in.Accept(entry.first); });
  if (found == kSubjects.end()) {
    in.FailExpecting("one of " + JoinWith(kSubjects, ", ", [](const auto& entry) { return entry.first; }));
  }
  show.subject = found->second;
  const bool is_of_table =
      show.subject == kColumns || show.subject == kIndexes || show.subject == kPartitions || show.subject == kTablets;
  if (is_of_table && !in.SeesAny({"FROM", "IN"})) in.Expect("FROM");
  if (show.subject == kCreateTable || show.subject == kCreateCatalog) show.name = in.ExpectName("a name");
  while (in.AcceptAny({"FROM", "IN"})) {
    const Name outer = in.ExpectName("a name");
    show.name.insert(show.name.begin(), outer.begin(), outer.end());
  }
  if (show.subject == kTablets) show.partitions = ParsePartitionNames(in);
  if (in.Accept("LIKE")) show.like = in.ExpectString("a pattern");
  if (in.Accept("WHERE")) show.clauses.where = ParseExpr(in);
  ParseOrderAndLimit(in, show.clauses);
  return show;
}

Statement ParseExplain(TokenCursor& in) {
  const bool analyzes = in.Accept("ANALYZE");
  if (in.SeesAny({"VERBOSE SELECT", "COSTS SELECT"})) in.Take();
  if (analyzes || in.SeesAny({"SELECT", "WITH", "("})) return Explain{ParseSelect(in), analyzes};
  return Show{Show::Subject::kColumns, false, in.ExpectName("a table or a SELECT")};
}

Statement ParseAny(TokenCursor& in) {
  if (in.SeesAny({"SELECT", "WITH", "("})) return ParseSelect(in);
  if (in.AcceptAny({"EXPLAIN", "DESCRIBE", "DESC"})) return ParseExplain(in);
  if (in.Accept("CREATE")) return ParseCreate(in);
  if (in.Accept("DROP")) return ParseDrop(in);
  if (in.Accept("ALTER")) return ParseAlter(in);
  if (in.Accept("CANCEL DECOMMISSION BACKEND")) return ParseNodes(in, AlterNodes::Action::kCancelDecommission);
  if (in.Accept("SET")) return ParseSet(in);
  if (in.Accept("SHOW")) return ParseShow(in);
  if (in.Accept("USE")) return Use{ObjectKind::kDatabase, in.ExpectName("a database")};
  if (in.Accept("SWITCH")) return Use{ObjectKind::kCatalog, {in.ExpectIdentifier("a catalog")}};
  if (in.Accept("KILL")) {
    const bool only_query = !in.Accept("CONNECTION") && in.Accept("QUERY");
    return Kill{in.ExpectCount("a connection id"), only_query};
  }
  using enum TransactionControl;
  const TransactionControl control = in.Sees("COMMIT") ? kCommit : in.Sees("ROLLBACK") ? kRollback : kBegin;
  if (in.AcceptAny({"BEGIN", "START TRANSACTION", "COMMIT", "ROLLBACK"})) {
    in.AcceptAny({"WORK", "READ ONLY", "READ WRITE"});
    return control;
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
