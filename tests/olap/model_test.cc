// Random writes, compactions and restarts, against the same rows in memory.

#include <mysql.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <random>

#include "tests/olap/fixture.h"

namespace trawl::test {
namespace {

enum class Model : uint8_t { kUnsorted, kDuplicate, kAggregate, kUnique, kPrimary };

struct Row {
  int k;
  std::optional<int64_t> v;
  std::string s;
  int w;

  std::string Text(std::string_view separator, std::string_view quote) const {
    return fmt::format("{1}{0}{2}{0}{3}{4}{3}{0}{5}", separator, k, v ? std::to_string(*v) : "NULL", quote, s, w);
  }
};

struct Condition {
  std::string sql;
  std::function<bool(const Row&)> holds;
};

class RandomWrites : public OlapCluster, public testing::WithParamInterface<std::tuple<Model, bool>> {
 protected:
  static constexpr int kKeys = 30'000;
  static constexpr int kValues = 2000;
  static constexpr int kFirstOfSecondPartition = 3000;

  int Below(int limit) { return static_cast<int>(random_() % limit); }

  void CreateTable() {
    constexpr std::array kKeyClauses = {"", "DUPLICATE KEY (k)", "AGGREGATE KEY (k)", "UNIQUE KEY (k)",
                                        "PRIMARY KEY (k)"};
    sql.Run(fmt::format(
        "CREATE TABLE t (k INT, {}) {} PARTITION BY RANGE (k) (PARTITION low VALUES LESS THAN ({}), "
        "PARTITION high VALUES LESS THAN MAXVALUE) DISTRIBUTED BY {} BUCKETS 2",
        model_ == Model::kAggregate ? "v BIGINT SUM, s STRING REPLACE, w INT MAX" : "v BIGINT, s STRING, w INT",
        kKeyClauses.at(static_cast<size_t>(model_)), kFirstOfSecondPartition,
        model_ == Model::kUnsorted ? "RANDOM" : "HASH (k)"));
  }

  void Add(Row row) {
    const auto old = model_ >= Model::kAggregate ? rows_.find(row.k) : rows_.end();
    if (old != rows_.end() && model_ == Model::kAggregate) {
      if (old->second.v) row.v = *old->second.v + row.v.value_or(0);
      row.w = std::max(row.w, old->second.w);
    }
    if (old != rows_.end()) rows_.erase(old);
    rows_.emplace(row.k, row);
  }

  void Insert(int count, int keys = kKeys, std::string_view verb = "INTO t") {
    sql.Run(fmt::format("INSERT {} VALUES {}", verb, Values(count, [&](int) {
                          const Row row{Below(keys), Below(10) > 0 ? std::optional(Below(kValues)) : std::nullopt,
                                        fmt::format("a rather long string {}", Below(50)), Below(100)};
                          Add(row);
                          return row.Text(",", "'");
                        })));
  }

  Condition AnyCondition() {
    const int k = Below(kKeys);
    const int v = Below(kValues);
    const std::string s = fmt::format("a rather long string {}", Below(50));
    const std::vector<Condition> conditions = {
        {fmt::format("v = {}", v), [=](const Row& row) { return row.v == v; }},
        {fmt::format("v IN ({}, {}) AND w < 90", v, v / 2),
         [=](const Row& row) { return (row.v == v || row.v == v / 2) && row.w < 90; }},
        {fmt::format("v BETWEEN {} AND {}", v, v + 40), [=](const Row& row) { return row.v >= v && row.v <= v + 40; }},
        {fmt::format("k >= {} AND k < {}", k, k + 2000),
         [=](const Row& row) { return row.k >= k && row.k < k + 2000; }},
        {fmt::format("k IN ({}, {}, 7)", k, k + 1),
         [=](const Row& row) { return row.k == k || row.k == k + 1 || row.k == 7; }},
        {fmt::format("v IS NULL AND s = '{}'", s), [=](const Row& row) { return !row.v && row.s == s; }},
        {fmt::format("k % 9 = {}", k % 9), [=](const Row& row) { return row.k % 9 == k % 9; }},
    };
    return conditions[Below(static_cast<int>(conditions.size()))];
  }

  void Modify(bool deletes) {
    const Condition condition = AnyCondition();
    const bool moves = model_ <= Model::kDuplicate && Below(2) == 0;
    sql.Run(deletes
                ? "DELETE FROM t WHERE " + condition.sql
                : fmt::format("UPDATE t SET v = v + 1, w = 0{} WHERE {}", moves ? ", k = k DIV 2" : "", condition.sql));
    std::vector<Row> hit;
    std::erase_if(
        rows_, [&](const auto& entry) { return condition.holds(entry.second) && (hit.push_back(entry.second), true); });
    EXPECT_EQ(mysql_affected_rows(sql.handle()), hit.size()) << condition.sql;
    for (size_t i = 0; !deletes && i < hit.size(); ++i)
      Add({moves ? hit[i].k / 2 : hit[i].k, hit[i].v ? std::optional(*hit[i].v + 1) : std::nullopt, hit[i].s, 0});
  }

  void OverwriteLow() {
    rows_.erase(rows_.begin(), rows_.lower_bound(kFirstOfSecondPartition));
    Insert(1 + Below(500), kFirstOfSecondPartition, "OVERWRITE t PARTITION (low)");
  }

  // Small rowsets pile up, and are merged while further writes delete from them.
  void ProvokeCompaction() {
    for (int i = 0; i < 3; ++i) Insert(6000);
    for (int i = 0; i < 12; ++i) Insert(20);
    ASSERT_TRUE(Eventually([&] {
      Modify(Below(2) == 0);
      return sql.Run("SHOW TABLETS FROM t WHERE VersionCount >= 8 AND State = 'NORMAL'").empty();
    }));
  }

  void MissWrites() {
    AwaitHealthy("t");
    Daemon& backend = cluster.backend(Below(kBackends));
    backend.Kill();
    Insert(5000);
    Modify(false);
    Restart(backend);
  }

  void Step() {
    const int choice = Below(100);
    if (choice < 35) return Insert(1 + Below(30));
    if (choice < 50) return Insert(Below(4) == 0 ? 15'000 : 1 + Below(3000));
    if (choice < 70) return Modify(false);
    if (choice < 90) return Modify(true);
    if (choice < 96) return OverwriteLow();
    sql.Run("ALTER SYSTEM CREATE IMAGE");
  }

  Rows Expected(const Condition& condition, bool is_covered) const {
    Rows expected;
    for (const auto& [k, row] : rows_) {
      if (condition.holds(row)) expected.push_back(is_covered ? std::to_string(row.w) : row.Text(" | ", ""));
    }
    std::ranges::sort(expected);
    return expected;
  }

  void Check() {
    const Condition condition = AnyCondition();
    const bool is_covered = Below(2) == 0;
    const std::string query = fmt::format("SELECT {} FROM t WHERE {}", is_covered ? "w" : "*", condition.sql);
    ASSERT_EQ(sql.Sorted(query), Expected(condition, is_covered)) << query;
    ASSERT_THAT(sql.Run("SELECT count(*) FROM t"), ElementsAre(std::to_string(rows_.size())));
    lookups_ += sql.Text("EXPLAIN " + query).find("INDEX LOOKUP") != std::string::npos ? 1 : 0;
  }

  void Run(int rounds) {
    CreateTable();
    Insert(20'000);
    if (is_indexed_) sql.Run("CREATE INDEX i ON t (v) INCLUDE (w)");
    for (int round = 0; round < rounds; ++round) {
      for (int step = 0; step < 40 && !HasFailure(); ++step) {
        SCOPED_TRACE(fmt::format("round {}, step {}", round, step));
        step == 10   ? ProvokeCompaction()
        : step == 20 ? MissWrites()
        : step == 30 ? Restart(cluster.frontend())
                     : Step();
        Check();
      }
    }
    EXPECT_EQ(lookups_ > 0, is_indexed_);
    AwaitHealthy("t");
    ExpectOnEachReplica("SELECT * FROM t", Expected({"", [](const Row&) { return true; }}, false));
  }

 private:
  const Model model_ = std::get<0>(GetParam());
  const bool is_indexed_ = std::get<1>(GetParam());
  std::mt19937_64 random_ = std::mt19937_64(NumberFromEnvironment("TRAWL_TEST_SEED", 1) * 100 +
                                            static_cast<int>(model_) * 2 + (is_indexed_ ? 1 : 0));
  std::multimap<int, Row> rows_;  // by k
  int lookups_ = 0;
};

TEST_P(RandomWrites, AgreeWithTheModel) { Run(NumberFromEnvironment("TRAWL_TEST_ROUNDS", 1)); }

INSTANTIATE_TEST_SUITE_P(Olap, RandomWrites,
                         testing::Combine(testing::Values(Model::kUnsorted, Model::kDuplicate, Model::kAggregate,
                                                          Model::kUnique, Model::kPrimary),
                                          testing::Bool()));

}  // namespace
}  // namespace trawl::test
