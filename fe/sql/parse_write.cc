// INSERT, TRUNCATE, UPDATE, DELETE and LOAD DATA.

#include <optional>

#include "core/base/text.h"
#include "fe/sql/grammar.h"
#include "fe/sql/parser.h"

namespace trawl::sql {
namespace {

std::optional<Expr> ParseValue(TokenCursor& in) {
  return in.Accept("DEFAULT") ? std::nullopt : std::optional(ParseExpr(in));
}

std::vector<ColumnAssignment> ParseAssignments(TokenCursor& in) {
  return in.List([&] {
    std::string column = in.ExpectName("a column name").back();
    in.Expect("=");
    return ColumnAssignment{std::move(column), ParseValue(in)};
  });
}

std::vector<std::optional<Expr>> ParseRow(TokenCursor& in) {
  in.Accept("ROW");
  in.Expect("(");
  if (in.Accept(")")) return {};
  std::vector<std::optional<Expr>> row = in.List([&] { return ParseValue(in); });
  in.Expect(")");
  return row;
}

// Takes the table, and then its partitions and its alias.
Modify ParseTarget(TokenCursor& in) {
  TableReference table{in.ExpectName("a table name")};
  Modify modify{{}, ParsePartitionNames(in)};
  if (in.Accept("AS") || (in.SeesIdentifier() && !in.Sees("SET"))) table.alias = in.ExpectIdentifier("an alias");
  if (in.SeesAny({",", "JOIN", "INNER", "LEFT", "USING"}))
    TokenCursor::FailUnsupported("joins in UPDATE and DELETE; use a subquery");
  modify.rows.from = std::move(table);
  return modify;
}

Modify ParseWhichRows(TokenCursor& in, Modify modify) {
  if (in.Accept("WHERE")) modify.rows.where = ParseExpr(in);
  ParseOrderAndLimit(in, modify.rows);
  return modify;
}

void ParseFormat(TokenCursor& in, Load& load) {
  if (in.AcceptAny({"CHARACTER SET", "CHARSET"}) && !ToLower(in.Take().text).starts_with("utf8"))
    TokenCursor::FailUnsupported("loading text that is not UTF-8; convert the file first");
  for (const bool has_fields = in.AcceptAny({"FIELDS", "COLUMNS"}); has_fields;) {
    if (in.Accept("TERMINATED BY")) {
      load.separator = in.ExpectString("a separator");
    } else if (in.AcceptAny({"ENCLOSED BY", "OPTIONALLY ENCLOSED BY"})) {
      load.quote = in.ExpectString("a character");
    } else if (in.Accept("ESCAPED BY")) {
      load.escape = in.ExpectString("a character");
    } else {
      break;
    }
  }
  if (in.Accept("LINES TERMINATED BY")) load.terminator = in.ExpectString("a terminator");
  if (in.SeesAny({"LINES STARTING", "STARTING"})) TokenCursor::FailUnsupported("LINES STARTING BY");
  if (!in.Accept("IGNORE")) return;
  load.skipped_lines = in.ExpectCount("a number of lines");
  if (!in.Accept("ROWS")) in.Expect("LINES");
}

template <typename Parse>
void ParseWhole(std::string_view text, Parse parse) {
  size_t position = 0;
  TokenCursor in(text, LexStatement(text, position));
  parse(in);
  if (!in.Is(TokenKind::kEnd) || HasStatement(text, position)) in.FailExpecting("the end of the header");
}

}  // namespace

Names ParsePartitionNames(TokenCursor& in) {
  if (!in.AcceptAny({"PARTITION", "PARTITIONS"})) return {};
  return in.Sees("(") ? ParseColumnNames(in) : Names{in.ExpectIdentifier("a partition name")};
}

Insert ParseInsert(TokenCursor& in) {
  if (in.Sees("IGNORE")) TokenCursor::FailUnsupported("INSERT IGNORE");
  Insert insert{{}, in.Accept("OVERWRITE")};
  in.Accept("INTO");
  in.Accept("TABLE");
  insert.table = in.ExpectName("a table name");
  insert.partitions = ParsePartitionNames(in);
  if (in.Accept("WITH LABEL"))
    insert.label = in.Is(TokenKind::kString) ? in.Take().text : in.ExpectIdentifier("a label");
  if (!in.Accept("( )") && in.Sees("(") && !SeesSubquery(in)) insert.columns = ParseColumnNames(in);
  if (in.AcceptAny({"VALUES", "VALUE"})) {
    insert.rows = in.List([&] { return ParseRow(in); });
  } else if (insert.columns.empty() && in.Accept("SET")) {
    insert.rows.emplace_back();
    for (ColumnAssignment& assignment : ParseAssignments(in)) {
      insert.columns.push_back(std::move(assignment.column));
      insert.rows[0].push_back(std::move(assignment.value));
    }
  } else {
    insert.select = ParseSelect(in);
  }
  if (in.Sees("ON DUPLICATE"))
    TokenCursor::FailUnsupported("ON DUPLICATE KEY UPDATE; a row with the same key replaces the old one");
  return insert;
}

Insert ParseTruncate(TokenCursor& in) {
  in.Accept("TABLE");
  return {in.ExpectName("a table name"), true, ParsePartitionNames(in)};
}

Modify ParseUpdate(TokenCursor& in) {
  Modify update = ParseTarget(in);
  in.Expect("SET");
  update.assignments = ParseAssignments(in);
  return ParseWhichRows(in, std::move(update));
}

Modify ParseDelete(TokenCursor& in) {
  in.Expect("FROM");
  return ParseWhichRows(in, ParseTarget(in));
}

Load ParseLoad(TokenCursor& in) {
  in.Expect("DATA");
  if (!in.Accept("LOCAL")) TokenCursor::FailUnsupported("reading the server's own files; write LOAD DATA LOCAL");
  in.Expect("INFILE");
  Load load{in.ExpectString("a file's name")};
  if (in.Sees("IGNORE"))
    TokenCursor::FailUnsupported("LOAD DATA ... IGNORE; to pass over bad rows, set insert_max_filter_ratio");
  in.Accept("REPLACE");
  in.Expect("INTO TABLE");
  load.table = in.ExpectName("a table name");
  load.partitions = ParsePartitionNames(in);
  ParseFormat(in, load);
  if (in.Accept("(")) {
    load.fields =
        in.List([&] { return in.Accept("@") ? "@" + ToLower(in.Take().text) : in.ExpectIdentifier("a column name"); });
    in.Expect(")");
  }
  if (in.Accept("SET")) load.assignments = ParseAssignments(in);
  return load;
}

void ParseLoadColumns(std::string_view text, Load& load) {
  ParseWhole(text, [&](TokenCursor& in) {
    do {
      std::string name = in.ExpectIdentifier("a column name");
      in.Accept("=") ? load.assignments.push_back({std::move(name), ParseExpr(in)})
                     : load.fields.push_back(std::move(name));
    } while (in.Accept(","));
  });
}

void ParseLoadCondition(std::string_view text, Load& load) {
  ParseWhole(text, [&](TokenCursor& in) { load.where = ParseExpr(in); });
}

}  // namespace trawl::sql
