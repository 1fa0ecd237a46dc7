// CREATE TABLE, and the parts of it that ALTER TABLE shares.

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

template <size_t kCount>
std::optional<size_t> AcceptOneOf(TokenCursor& in, const std::array<std::string_view, kCount>& words,
                                  std::string_view then = "") {
  for (size_t i = 0; i < kCount; ++i) {
    if (in.Accept(std::string(words[i]) + std::string(then))) return i;
  }
  return std::nullopt;
}

void RefuseAny(const TokenCursor& in, std::initializer_list<std::string_view> clauses) {
  for (const std::string_view clause : clauses) {
    if (in.Sees(clause)) TokenCursor::FailUnsupported(clause);
  }
}

void SetKey(olap::KeyModel model, Names key, bool is_constraint, CreateOlapTable& table) {
  if (table.model) Fail(ErrorCode::kSyntax, "A table has one key");
  table.model = model;
  table.key = std::move(key);
  table.is_key_a_constraint = is_constraint;
}

bool SeesIndex(const TokenCursor& in) {
  if (!in.SeesAny({"INDEX", "KEY"})) return false;
  // `key varchar(20)` is a column.
  return in.Sees("(", 1) || (in.Sees("(", 2) && !in.Is(TokenKind::kNumber, 3));
}

void ParseElement(TokenCursor& in, CreateOlapTable& table) {
  if (in.Accept("CONSTRAINT") && !in.Sees("PRIMARY KEY")) in.Take();
  RefuseAny(in, {"FOREIGN KEY", "UNIQUE", "CHECK (", "FULLTEXT KEY", "FULLTEXT INDEX"});
  if (in.Accept("PRIMARY KEY")) return SetKey(olap::KeyModel::kPrimary, ParseColumnNames(in), true, table);
  if (SeesIndex(in)) {
    in.Take();
    IndexSpec index{in.Sees("(") ? "" : in.ExpectIdentifier("an index name")};
    return table.indexes.push_back(ParseIndexBody(in, std::move(index)));
  }
  if (in.Sees(",", 1) || in.Sees(")", 1)) return table.columns.push_back({{in.ExpectIdentifier("a column name")}});
  table.columns.push_back(ParseColumn(in));
}

void ParsePartitioning(TokenCursor& in, CreateOlapTable& table) {
  if (!in.Accept("RANGE"))
    TokenCursor::FailUnsupported(fmt::format("PARTITION BY {}; use RANGE", Abbreviate(ToUpper(in.Peek().text))));
  in.Accept("COLUMNS");
  if (in.Sees("(", 2)) TokenCursor::FailUnsupported("partitioning by an expression");
  table.partition_columns = ParseColumnNames(in);
  in.Expect("(");
  if (!in.Sees(")")) table.partitions = in.List([&] { return ParsePartition(in); });
  in.Expect(")");
}

// Returns whether the engine is Elasticsearch.
bool ParseEngine(TokenCursor& in) {
  in.Accept("=");
  if (in.AcceptAny({"ELASTICSEARCH", "OPENSEARCH", "ES"})) return true;
  if (in.AcceptAny({"OLAP", "INNODB", "MYISAM"})) return false;
  TokenCursor::FailUnsupported(
      fmt::format("the engine {}; write ENGINE = OLAP or ELASTICSEARCH", Abbreviate(in.Peek().text)));
}

bool ParseClause(TokenCursor& in, CreateOlapTable& table, bool& is_es) {
  RefuseAny(in, {"ROLLUP", "AUTO PARTITION", "CLUSTER BY"});
  if (in.Accept("ENGINE")) {
    is_es = ParseEngine(in);
  } else if (const std::optional<size_t> model = AcceptOneOf(in, olap::kKeyModelNames, " KEY")) {
    SetKey(static_cast<olap::KeyModel>(*model), ParseColumnNames(in), false, table);
  } else if (in.Accept("COMMENT")) {
    table.comment = ParseComment(in);
  } else if (in.Accept("PARTITION BY")) {
    ParsePartitioning(in, table);
  } else if (in.Accept("DISTRIBUTED BY")) {
    table.is_random = in.Accept("RANDOM");
    if (!table.is_random) in.Expect("HASH");
    if (!table.is_random) table.bucket_columns = ParseColumnNames(in);
    table.buckets = ParseBuckets(in);
  } else if (in.Accept("ORDER BY")) {
    table.order_by = ParseColumnNames(in);
  } else if (in.Accept("PROPERTIES")) {
    table.properties = ParseProperties(in);
  } else if (in.AcceptAny({"DEFAULT CHARSET", "DEFAULT CHARACTER SET", "DEFAULT COLLATE", "CHARSET", "CHARACTER SET",
                           "COLLATE"})) {
    in.Accept("=");
    in.Take();  // all text is UTF-8
  } else {
    return false;
  }
  return true;
}

CreateEsTable AsEsTable(CreateOlapTable table) {
  CreateEsTable external{
      std::move(table.name), table.if_not_exists, {}, std::move(table.comment), std::move(table.properties)};
  // StarRocks prints an empty PARTITION BY, which means nothing there either.
  if (table.model || !table.indexes.empty() || !table.partitions.empty() || table.buckets ||
      !table.bucket_columns.empty() || table.select)
    TokenCursor::FailUnsupported("keys, indexes, partitions, buckets or AS SELECT on an Elasticsearch table");
  for (ColumnSpec& column : table.columns) {
    if (column.default_value && column.default_value->kind != Expr::Kind::kNull)
      TokenCursor::FailUnsupported("DEFAULT on an external table, where a missing field is NULL");
    external.columns.push_back(std::move(column.def));
  }
  return external;
}

// Empty for MAXVALUE.
std::vector<Expr> ParseBound(TokenCursor& in) {
  if (in.AcceptAny({"MAXVALUE", "( MAXVALUE )", "( MAXVALUE , MAXVALUE )"})) return {};
  in.Expect("(");
  std::vector<Expr> values = in.List([&] {
    if (in.Sees("MAXVALUE")) TokenCursor::FailUnsupported("MAXVALUE beside other values");
    return ParseArithmetic(in);
  });
  in.Expect(")");
  return values;
}

PartitionSpec ParseSeries(TokenCursor& in, std::string_view second_word) {
  PartitionSpec series;
  series.lower = ParseBound(in);
  in.Expect(second_word);
  series.upper = ParseBound(in);
  const bool is_enclosed = in.Accept("EVERY (");
  if (!in.Accept("INTERVAL") && !is_enclosed) in.FailExpecting("EVERY or INTERVAL");
  if (in.Peek().text == "0") in.FailExpecting("a step of at least 1");
  series.step = in.ExpectCount("a step");
  if (in.Is(TokenKind::kWord) && !in.Sees("DISTRIBUTED")) series.unit = ParseTimeUnit(in).text;
  if (is_enclosed) in.Expect(")");
  return series;
}

}  // namespace

Names ParseColumnNames(TokenCursor& in) {
  in.Expect("(");
  Names names = in.List([&] {
    std::string name = in.ExpectIdentifier("a name");
    in.AcceptAny({"ASC", "DESC"});  // it would change no result
    return name;
  });
  in.Expect(")");
  return names;
}

ColumnSpec ParseColumn(TokenCursor& in) {
  std::string name = in.ExpectIdentifier("a column name");
  ColumnSpec column{ParseType(in)};
  column.def.name = std::move(name);
  while (true) {
    RefuseAny(in, {"AUTO_INCREMENT", "UNIQUE", "HLL_UNION", "BITMAP_UNION", "PERCENTILE_UNION", "REFERENCES", "CHECK",
                   "ON UPDATE", "GENERATED"});
    if (in.Accept("NOT NULL")) {
      column.def.nullable = false;
    } else if (in.Accept("COMMENT")) {
      column.def.comment = ParseComment(in);
    } else if (in.Accept("DEFAULT")) {
      column.default_value = ParseArithmetic(in);
    } else if (in.AcceptAny({"PRIMARY KEY", "KEY"})) {
      column.is_key = true;
    } else if (const std::optional<size_t> merge = AcceptOneOf(in, olap::kMergeNames)) {
      column.merge = static_cast<olap::Merge>(*merge);
    } else if (in.AcceptAny({"CHARACTER SET", "COLLATE"})) {
      in.Take();
    } else if (!in.Accept("NULL")) {
      return column;
    }
  }
}

IndexSpec ParseIndexBody(TokenCursor& in, IndexSpec index) {
  index.columns = ParseColumnNames(in);
  while (true) {
    if (in.Accept("INCLUDE")) {
      index.included = ParseColumnNames(in);
    } else if (in.Accept("COMMENT")) {
      index.comment = ParseComment(in);
    } else if (!in.Accept("USING BTREE")) {
      if (!in.Accept("USING")) return index;
      TokenCursor::FailUnsupported(
          fmt::format("{} indexes; leave USING out for a sorted one", Abbreviate(ToUpper(in.Peek().text))));
    }
  }
}

std::optional<size_t> ParseBuckets(TokenCursor& in) {
  if (!in.Accept("BUCKETS") || in.Accept("AUTO")) return std::nullopt;
  const size_t buckets = in.ExpectCount("a number of buckets");
  if (buckets == 0) Fail(ErrorCode::kSyntax, "A partition has at least one bucket");
  return buckets;
}

PartitionSpec ParsePartition(TokenCursor& in) {
  if (in.Accept("START")) return ParseSeries(in, "END");
  if (in.Accept("FROM")) return ParseSeries(in, "TO");
  in.Expect("PARTITION");
  PartitionSpec partition{"", in.Accept("IF NOT EXISTS")};
  partition.name = in.ExpectIdentifier("a partition name");
  in.Expect("VALUES");
  if (in.Accept("LESS THAN")) {
    partition.upper = ParseBound(in);
    return partition;
  }
  in.Expect("[");
  if (in.SeesAny({"MAXVALUE", "( MAXVALUE"})) in.FailExpecting("a lower bound");
  partition.lower = ParseBound(in);
  in.Expect(",");
  partition.upper = ParseBound(in);
  in.Expect(")");
  return partition;
}

Statement ParseCreateTable(TokenCursor& in, bool is_external) {
  CreateOlapTable table{{}, in.Accept("IF NOT EXISTS")};
  table.name = in.ExpectName("a table name");
  if (in.Accept("LIKE")) {
    table.like = in.ExpectName("a table name");
    return table;
  }
  if (!SeesSubquery(in) && in.Accept("(")) {
    do {
      ParseElement(in, table);
    } while (in.Accept(","));
    in.Expect(")");
  }
  bool is_es = false;
  while (ParseClause(in, table, is_es)) {
  }
  if (in.Accept("AS") || in.SeesAny({"SELECT", "WITH", "("})) table.select = ParseSelect(in);
  for (const ColumnSpec& column : table.columns) {
    if (column.def.type.is_null() && !table.select)
      Fail(ErrorCode::kSyntax, "Column '{}' has no type", column.def.name);
  }
  if (is_es) return AsEsTable(std::move(table));
  if (is_external) Fail(ErrorCode::kSyntax, "An EXTERNAL table needs ENGINE = ELASTICSEARCH");
  if (table.columns.empty() && !table.select) in.FailExpecting("columns, LIKE or AS SELECT");

  // Beside a key clause, Doris' KEY on a column only repeats it.
  Names marked;
  for (const ColumnSpec& column : table.columns) {
    if (column.is_key) marked.push_back(column.def.name);
  }
  if (!table.model && !marked.empty()) SetKey(olap::KeyModel::kPrimary, marked, true, table);
  return table;
}

}  // namespace trawl::sql
