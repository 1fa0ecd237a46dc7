// ALTER TABLE, and the statements that are short for it.

#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

void ParseAddColumns(TokenCursor& in, std::vector<TableChange>& changes) {
  if (in.Accept("(")) {
    for (ColumnSpec& column : in.List([&] { return ParseColumn(in); }))
      changes.emplace_back(AddColumn{std::move(column)});
    return in.Expect(")");
  }
  AddColumn add{ParseColumn(in), in.Accept("FIRST")};
  if (in.Accept("AFTER")) add.after = in.ExpectIdentifier("a column name");
  changes.emplace_back(std::move(add));
}

void ParseAddPartitions(TokenCursor& in, std::vector<TableChange>& changes) {
  if (in.Accept("PARTITION (")) {  // as MySQL writes it
    for (PartitionSpec& spec : in.List([&] { return ParsePartition(in); }))
      changes.emplace_back(AddPartitions{std::move(spec)});
    return in.Expect(")");
  }
  in.Accept("PARTITIONS");
  AddPartitions add{ParsePartition(in)};
  if (in.Accept("DISTRIBUTED BY HASH")) ParseColumnNames(in);
  in.Accept("DISTRIBUTED BY RANDOM");
  add.buckets = ParseBuckets(in);
  changes.emplace_back(std::move(add));
}

void ParseChange(TokenCursor& in, std::vector<TableChange>& changes) {
  const bool adds = in.Accept("ADD");
  if (!adds && !in.Accept("DROP")) {
    if (!in.Is(TokenKind::kWord)) in.FailExpecting("ADD, DROP, RENAME or SET");
    TokenCursor::FailUnsupported("ALTER TABLE ... " + Abbreviate(ToUpper(in.Peek().text)));
  }
  if (in.SeesAny({"ROLLUP", "UNIQUE", "PRIMARY KEY", "FOREIGN KEY", "CONSTRAINT", "TEMPORARY PARTITION"}))
    TokenCursor::FailUnsupported(fmt::format("{} {}", adds ? "ADD" : "DROP", ToUpper(in.Peek().text)));
  if (adds && in.SeesAny({"PARTITION", "PARTITIONS"})) return ParseAddPartitions(in, changes);
  if (in.Accept("PARTITION")) {
    changes.emplace_back(DropPartition{in.Accept("IF EXISTS"), in.ExpectIdentifier("a partition name")});
    in.Accept("FORCE");
  } else if (!in.AcceptAny({"INDEX", "KEY"})) {
    in.Accept("COLUMN");
    if (adds) return ParseAddColumns(in, changes);
    changes.emplace_back(DropColumn{in.Accept("IF EXISTS"), in.ExpectIdentifier("a column name")});
  } else if (adds) {
    const bool if_not_exists = in.Accept("IF NOT EXISTS");
    changes.emplace_back(ParseIndexBody(in, {in.Sees("(") ? "" : in.ExpectIdentifier("an index name"), if_not_exists}));
  } else {
    changes.emplace_back(DropIndex{in.Accept("IF EXISTS"), in.ExpectIdentifier("an index name")});
  }
}

}  // namespace

Statement ParseAlterTable(TokenCursor& in, Name name) {
  if (in.Accept("RENAME")) {
    if (in.SeesAny({"COLUMN", "PARTITION", "INDEX", "ROLLUP"}))
      TokenCursor::FailUnsupported("RENAME " + ToUpper(in.Peek().text));
    in.AcceptAny({"TO", "AS"});
    Name to = in.ExpectName("a table name");
    if (to.size() == 1) to.insert(to.begin(), name.begin(), name.end() - 1);
    return RenameTables{{{std::move(name), std::move(to)}}};
  }
  AlterTable alter{std::move(name)};
  do {
    ParseChange(in, alter.changes);
  } while (in.Accept(","));
  return alter;
}

RenameTables ParseRename(TokenCursor& in) {
  in.Expect("TABLE");
  return {in.List([&] {
    Name from = in.ExpectName("a table name");
    in.Expect("TO");
    return RenameTables::Rename{std::move(from), in.ExpectName("a table name")};
  })};
}

AlterTable ParseCreateIndex(TokenCursor& in) {
  const bool if_not_exists = in.Accept("IF NOT EXISTS");
  IndexSpec index{in.ExpectIdentifier("an index name"), if_not_exists};
  in.Expect("ON");
  return {in.ExpectName("a table name"), {ParseIndexBody(in, std::move(index))}};
}

AlterTable ParseDropIndex(TokenCursor& in) {
  DropIndex drop{in.Accept("IF EXISTS"), in.ExpectIdentifier("an index name")};
  in.Expect("ON");
  return {in.ExpectName("a table name"), {std::move(drop)}};
}

}  // namespace trawl::sql
