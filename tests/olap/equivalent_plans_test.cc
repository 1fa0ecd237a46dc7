// Random joins and subqueries give the same rows under every plan, on one backend or three.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "core/base/text.h"
#include "tests/support/mini_cluster.h"

namespace trawl::test {
namespace {

using Aliases = std::vector<std::string>;

// Each draw is a statement of its own, as the order in which arguments are evaluated is not fixed.
class Generator {
 public:
  explicit Generator(int seed) : random_(seed) {}

  std::string Insert(const std::string& table, size_t rows, size_t keys) {
    std::vector<std::string> values(rows);
    for (size_t id = 0; id < rows; ++id) {
      const std::string key = ValueBelow(keys);
      values[id] = fmt::format("({}, {}, {})", id, key, ValueBelow(7));
    }
    return fmt::format("INSERT INTO {} VALUES {}", table, fmt::join(values, ", "));
  }

  std::string Query() {
    Aliases scope;
    std::string from = Table(Below(4) == 0 ? "large" : Small(), scope);
    for (size_t joins = Below(3); joins > 0; --joins) {
      const std::string left = Column(scope);
      from += OneOf({" JOIN ", " JOIN ", " LEFT JOIN ", " RIGHT JOIN ", " FULL JOIN "});
      from += Table(Small(), scope);
      from += fmt::format(" ON {} = {}.k", left, scope.back());
      if (Below(3) == 0) from += " AND " + Test(scope, 0);
    }
    if (Below(4) == 0) {
      const std::string key = Column(scope);
      const std::string value = Column(scope);
      return fmt::format("SELECT {0}, count({1}), sum({1}), median({1}) FROM {2} GROUP BY {0}", key, value, from);
    }
    const std::string items = JoinWith(scope, ", ", [](const std::string& alias) { return alias + ".id"; });
    return fmt::format("SELECT {} FROM {} WHERE {}", items, from, Test(scope, 2));
  }

 private:
  size_t Below(size_t count) { return random_() % count; }
  std::string OneOf(const std::vector<std::string>& choices) { return choices[Below(choices.size())]; }
  std::string ValueBelow(size_t count) { return Below(8) == 0 ? "NULL" : std::to_string(Below(count)); }
  std::string Small() { return OneOf({"a", "b", "(SELECT min(id) AS id, k, count(v) AS v FROM b GROUP BY k)", "w"}); }

  std::string Table(const std::string& table, Aliases& scope) {
    return table + " " + scope.emplace_back(fmt::format("t{}", ++aliases_));
  }

  std::string Column(const Aliases& scope) {
    const std::string alias = OneOf(scope);
    return alias + OneOf({".id", ".k", ".v"});
  }

  std::string Test(Aliases scope, int depth) {
    std::string test = Column(scope);
    if (Below(4) == 0) return test + OneOf({" IS NULL", " IS NOT NULL", " < 5", " IN (1, 3)"});
    if (depth == 0 || Below(3) == 0) {
      test += OneOf({" = ", " < ", " != "});
      return test + Column(scope);
    }
    std::string from = " FROM " + Table(Small(), scope);
    const std::string value = Column({scope.back()});
    from += " WHERE " + Test(scope, depth - 1) + ")";
    return OneOf({"EXISTS (SELECT 1", "NOT EXISTS (SELECT 1", test + " IN (SELECT " + value,
                  test + " NOT IN (SELECT " + value, test + " > (SELECT count(" + value + ")"}) +
           from;
  }

  std::mt19937_64 random_;
  int aliases_ = 0;
};

TEST(EquivalentPlans, GiveTheSameRows) {
  Generator generator(NumberFromEnvironment("TRAWL_TEST_SEED", 1));
  MiniCluster one({"127.0.0.1"});
  MiniCluster three;
  SqlClient plain = one.Connect();
  SqlClient varied = three.Connect();
  for (const auto& [table, rows] : {std::pair("a", 12), {"b", 40}, {"large", 9000}}) {
    const std::string insert = generator.Insert(table, rows, rows / 3);
    for (SqlClient* client : {&plain, &varied}) {
      const char* layout =
          client == &plain ? "" : "DISTRIBUTED BY HASH (k) BUCKETS 6 PROPERTIES ('colocate_with' = 'all')";
      client->Run(fmt::format("CREATE TABLE {} (id INT, k INT, v BIGINT) {}", table, layout));
      client->Run(insert);
    }
  }
  // Only a view with an aggregate is shared among its mentions.
  plain.Run("CREATE VIEW w AS SELECT * FROM b");
  varied.Run("CREATE VIEW w AS SELECT id, k, min(v) AS v FROM b GROUP BY id, k");
  plain.Run("SET runtime_filters = 'never'");

  const int queries = 150 * NumberFromEnvironment("TRAWL_TEST_ROUNDS", 1);
  int with_rows = 0;
  for (int i = 0; i < queries; ++i) {
    const std::string query = generator.Query();
    const Rows expected = plain.Sorted(query);
    with_rows += expected.empty() ? 0 : 1;
    for (const char* joins : {"auto", "broadcast", "shuffle"}) {
      for (const char* filters : {"never", "always"}) {
        varied.Run(fmt::format("SET join_distribution = '{}', runtime_filters = '{}'", joins, filters));
        ASSERT_EQ(varied.Sorted(query), expected) << joins << ", " << filters << ": " << query;
      }
    }
  }
  EXPECT_GT(with_rows, queries / 3);
}

}  // namespace
}  // namespace trawl::test
