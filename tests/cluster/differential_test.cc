// Random queries over random indices, in every read mode, against a row-by-row evaluation of the documents.
// TRAWL_TEST_SEED and TRAWL_TEST_ROUNDS make it run other cases, or more.

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "tests/cluster/fixture.h"
#include "tests/cluster/random_index.h"

namespace trawl::test {
namespace {

bool IsNull(const Cell& cell) { return cell.index() == 0; }

std::string Shown(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* number = std::get_if<double>(&cell)) return fmt::format("{}", *number);
  return IsNull(cell) ? "NULL" : std::to_string(std::get<int64_t>(cell));
}

std::string Literal(const Cell& cell) {
  return std::holds_alternative<std::string>(cell) ? QuoteString(Shown(cell)) : Shown(cell);
}

// An expression, as SQL and as a function of a row. Truth is 0 or 1.
struct Term {
  std::string sql;
  std::function<Cell(const ModelRow&)> value;
};

// Makes a term that is NULL where its operand is.
template <typename Function>
Term Apply(std::string sql, const Term& operand, const Function& function) {
  return {std::move(sql), [=](const ModelRow& row) {
            const Cell value = operand.value(row);
            return IsNull(value) ? value : Cell(function(value));
          }};
}

Term Negation(const Term& operand) {
  return Apply(fmt::format("NOT ({})", operand.sql), operand,
               [](const Cell& truth) { return 1 - std::get<int64_t>(truth); });
}

Term Connective(bool is_or, const Term& a, const Term& b) {
  return {fmt::format("({} {} {})", a.sql, is_or ? "OR" : "AND", b.sql), [=](const ModelRow& row) -> Cell {
            const Cell x = a.value(row);
            const Cell y = b.value(row);
            const Cell decisive = int64_t{is_or};
            return x == decisive || y == decisive ? decisive : IsNull(x) ? x : y;
          }};
}

struct Query {
  std::string sql;
  Rows rows;
};

class QueryMaker {
 public:
  QueryMaker(Dice& dice, RandomIndices& data) : dice_(dice), data_(data) {}

  Query Make() {
    const Term filter = dice_.OneIn(5) ? Term{"TRUE", [](const ModelRow&) { return int64_t{1}; }} : Predicate(2);
    std::vector<ModelRow> rows = data_.rows();
    std::erase_if(rows, [&](const ModelRow& row) { return filter.value(row) != Cell(int64_t{1}); });
    const std::string from = "FROM t WHERE " + filter.sql;
    if (dice_.OneIn(8)) {
      const size_t limit = dice_.Below(20);
      return {fmt::format("SELECT count(*) FROM (SELECT f4 {} LIMIT {}) x", from, limit),
              {std::to_string(std::min(limit, rows.size()))}};
    }
    return dice_.OneIn(2) ? Grouped(from, rows) : Listed(from, rows);
  }

 private:
  size_t AnyColumn() { return dice_.Below(data_.kinds().size()); }

  static Term Column(size_t column) {
    return {fmt::format("f{}", column), [column](const ModelRow& row) { return row[column]; }};
  }

  // The column, or for a time perhaps its day or its hour.
  Term Operand(size_t column) {
    if (data_.kinds()[column] != Kind::kTime || dice_.OneIn(2)) return Column(column);
    const bool is_day = dice_.OneIn(2);
    return Apply(fmt::format(fmt::runtime(is_day ? "date(f{})" : "date_format(f{}, '%Y-%m-%d %H')"), column),
                 Column(column), [is_day](const Cell& time) { return Shown(time).substr(0, is_day ? 10 : 13); });
  }

  Term Predicate(int depth) {
    if (depth > 0 && !dice_.OneIn(3))
      return dice_.OneIn(3) ? Negation(Predicate(depth - 1))
                            : Connective(dice_.OneIn(2), Predicate(depth - 1), Predicate(depth - 1));
    if (dice_.OneIn(8)) {
      const Term test = Predicate(depth - 1);
      const int64_t truth = dice_.Below(2);
      return {fmt::format("(({}) IS {})", test.sql, truth == 1 ? "TRUE" : "FALSE"),
              [=](const ModelRow& row) { return int64_t{test.value(row) == Cell(truth)}; }};
    }
    const size_t column = AnyColumn();
    const Term operand = Operand(column);
    const auto constant = [&] {
      ModelRow row(data_.kinds().size());
      row[column] = data_.AnyValue(column);
      return operand.value(row);
    };
    const int choice = dice_.Below(10);
    if (choice == 0)
      return {operand.sql + " IS NULL", [=](const ModelRow& row) { return int64_t{IsNull(operand.value(row))}; }};
    if (choice == 1)
      return Apply("f0 % 3 = 1", Column(0), [](const Cell& id) { return int64_t{std::get<int64_t>(id) % 3 == 1}; });
    if (choice == 2) return InList(operand, {constant(), constant(), dice_.OneIn(5) ? Cell() : constant()});
    if (choice <= 4 && data_.kinds()[column] == Kind::kText) return Like(operand);
    const Cell bound = constant();
    const auto symbol = dice_.Pick<std::string>({"=", "!=", "<", "<=", ">", ">="});
    return Apply(fmt::format("{} {} {}", operand.sql, symbol, Literal(bound)), operand, [=](const Cell& value) {
      const bool is_named = symbol.find(value < bound ? '<' : value > bound ? '>' : '=') != std::string::npos;
      return int64_t{symbol == "!=" ? value != bound : is_named};
    });
  }

  static Term InList(const Term& operand, const std::vector<Cell>& list) {
    return Apply(fmt::format("{} IN ({})", operand.sql, JoinWith(list, ", ", Literal)), operand,
                 [=](const Cell& value) -> Cell {
                   if (std::ranges::count(list, value) > 0) return int64_t{1};
                   return std::ranges::any_of(list, IsNull) ? Cell() : int64_t{0};
                 });
  }

  Term Like(const Term& operand) {
    std::string pattern;
    std::string regex;
    for (int i = dice_.Below(4); i > 0; --i) {
      const auto [like, same] = dice_.Pick<std::pair<std::string, std::string>>(
          {{"%", ".*"}, {"%", ".*"}, {"_", "(é|[ -~])"}, {"a", "a"}, {"*", "\\*"}});
      pattern += like;
      regex += same;
    }
    return Apply(
        fmt::format("{} LIKE '{}'", operand.sql, pattern), operand,
        [matcher = std::regex(regex)](const Cell& text) { return int64_t{std::regex_match(Shown(text), matcher)}; });
  }

  // Only the sort keys are selected, so that ties cannot show.
  Query Listed(const std::string& from, const std::vector<ModelRow>& rows) {
    struct Key {
      size_t column;
      bool descending;
      bool nulls_first;
    };
    std::vector<Key> keys(1 + dice_.Below(3));
    for (Key& key : keys) key = {AnyColumn(), dice_.OneIn(2), dice_.OneIn(2)};
    std::vector<ModelRow> sorted = rows;
    std::ranges::sort(sorted, [&](const ModelRow& a, const ModelRow& b) {
      for (const Key& key : keys) {
        const Cell& x = a[key.column];
        const Cell& y = b[key.column];
        if (x != y) return IsNull(x) || IsNull(y) ? IsNull(x) == key.nulls_first : (x < y) != key.descending;
      }
      return false;
    });
    const size_t limit = dice_.OneIn(3) ? 100'000 : 1 + dice_.Below(12);
    Query query{fmt::format("SELECT {} {} ORDER BY {} LIMIT {}",
                            JoinWith(keys, ", ", [](const Key& key) { return Column(key.column).sql; }), from,
                            JoinWith(keys, ", ",
                                     [](const Key& key) {
                                       return fmt::format("f{} {} NULLS {}", key.column,
                                                          key.descending ? "DESC" : "ASC",
                                                          key.nulls_first ? "FIRST" : "LAST");
                                     }),
                            limit)};
    for (const ModelRow& row : std::span(sorted).first(std::min(limit, sorted.size()))) {
      query.rows.push_back(JoinWith(keys, " | ", [&](const Key& key) { return Shown(row[key.column]); }));
    }
    return query;
  }

  static Cell Aggregate(const std::string& function, std::vector<Cell> values) {
    std::erase_if(values, IsNull);
    if (function == "count(") return int64_t{std::ssize(values)};
    if (function == "count(DISTINCT ") return int64_t{std::ssize(std::set(values.begin(), values.end()))};
    if (values.empty()) return {};
    if (function != "sum(") return function == "min(" ? std::ranges::min(values) : std::ranges::max(values);
    double sum = 0;
    for (const Cell& value : values) sum += std::stod(Shown(value));
    return sum;
  }

  Query Grouped(const std::string& from, const std::vector<ModelRow>& rows) {
    std::vector<Term> keys(dice_.Below(3));
    for (Term& key : keys) key = Operand(AnyColumn());
    std::vector<std::pair<std::string, size_t>> calls(1 + dice_.Below(3));
    for (auto& [function, column] : calls) {
      function = dice_.Pick<std::string>({"count(", "count(", "count(DISTINCT ", "sum(", "sum(", "min(", "max("});
      column = function == "sum(" ? dice_.Below(4) : AnyColumn();
    }
    std::map<ModelRow, std::vector<ModelRow>> groups;
    if (keys.empty()) groups[{}];
    for (const ModelRow& row : rows) {
      ModelRow key;
      for (const Term& term : keys) key.push_back(term.value(row));
      groups[key].push_back(row);
    }
    const std::string key_list = JoinWith(keys, ", ", [](const Term& key) { return key.sql; });
    Query query{fmt::format(
        "SELECT {}{}{} {}{}{}", key_list, keys.empty() ? "" : ", ",
        JoinWith(calls, ", ", [](const auto& call) { return fmt::format("{}f{})", call.first, call.second); }), from,
        keys.empty() ? "" : " GROUP BY ", key_list)};
    for (const auto& [key, members] : groups) {
      ModelRow result = key;
      for (const auto& [function, column] : calls) {
        std::vector<Cell> values;
        for (const ModelRow& member : members) values.push_back(member[column]);
        result.push_back(Aggregate(function, values));
      }
      query.rows.push_back(JoinWith(result, " | ", Shown));
    }
    std::ranges::sort(query.rows);
    return query;
  }

  Dice& dice_;
  RandomIndices& data_;
};

// -0 and 0 are one value, of which a group or a minimum may show either.
Rows RowsOf(SqlClient& sql, const std::string& query) {
  static const std::regex kNegativeZero("(^| )-0( |$)");
  Rows rows = sql.Run(query);
  for (std::string& row : rows) row = std::regex_replace(row, kNegativeZero, "$010$2");
  if (query.find("ORDER BY") == std::string::npos) std::ranges::sort(rows);
  return rows;
}

TEST(Differential, EveryReadModeAgreesWithTheDocuments) {
  constexpr int kQueriesPerRound = 25;
  const SearchServer server;
  MiniCluster cluster;
  SqlClient sql = cluster.Connect();
  const int first_seed = NumberFromEnvironment("TRAWL_TEST_SEED", 1);
  for (int seed = first_seed; seed < first_seed + NumberFromEnvironment("TRAWL_TEST_ROUNDS", 8); ++seed) {
    Dice dice(seed);
    RandomIndices data(dice, server, "random-");
    sql.Run("DROP TABLE IF EXISTS t");
    sql.Run(CreateTableSql(fmt::format("t ({})", data.Columns()), server.url(), "random-*"));
    sql.Run(fmt::format("SET time_zone = '{}'", data.time_zone()));
    for (int i = 0; i < kQueriesPerRound; ++i) {
      const Query query = QueryMaker(dice, data).Make();
      for (const std::string& mode : ReadModes()) {
        SCOPED_TRACE(
            fmt::format("seed {}, in {}\n{}{};\n{}", seed, data.time_zone(), data.description(), mode, query.sql));
        sql.Run(mode);
        ASSERT_EQ(RowsOf(sql, query.sql), query.rows) << sql.Text("EXPLAIN ANALYZE " + query.sql);
      }
    }
  }
  server.DropAll("random-");
}

}  // namespace
}  // namespace trawl::test
