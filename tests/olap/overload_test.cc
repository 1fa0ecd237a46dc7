// More than fits: in memory, at one time, or in one statement.

#include <mysql.h>

#include <future>

#include "tests/olap/fixture.h"

namespace trawl::test {
namespace {

using testing::Not;

// One backend, so that it alone must hold all the rows.
class Memory : public testing::Test {
 protected:
  static constexpr int64_t kLimit = 12 << 20;

  // The strings alone take 64 MB, which is five times the limit. Each `half` has two rows, and some are NULL.
  static void SetUpTestSuite() {
    cluster = std::make_unique<MiniCluster>(std::vector<std::string>{"127.0.0.1"});
    SqlClient sql = cluster->Connect();
    sql.Run("CREATE TABLE d (n INT)");
    for (int first = 0; first < 1000; first += 100) {
      sql.Run(fmt::format("INSERT INTO d VALUES {}", Values(100, [&](int n) { return std::to_string(first + n); })));
    }
    sql.Run(
        "CREATE TABLE t DISTRIBUTED BY HASH (k) BUCKETS 2 AS SELECT k, nullif(k DIV 2, k DIV 2000 * 1000) AS half, "
        "concat(md5(k), md5(-k - 1)) AS s FROM (SELECT a.n * 1000 + b.n AS k FROM d a, d b) numbers");
  }
  static void TearDownTestSuite() { cluster.reset(); }

  void ExpectSameWithinLimit(const std::string& query) {
    sql.Run("SET query_mem_limit = DEFAULT");
    const Rows expected = sql.Run(query);
    EXPECT_THAT(sql.Text("EXPLAIN ANALYZE " + query), Not(HasSubstr("spilled")));
    sql.Run(fmt::format("SET query_mem_limit = {}", kLimit));
    EXPECT_TRUE(sql.Run(query) == expected) << query;
  }

  static inline std::unique_ptr<MiniCluster> cluster;
  SqlClient sql = cluster->Connect();
};

TEST_F(Memory, GroupsSpill) {
  const std::string query = "SELECT count(*), sum(n), sum(k) FROM (SELECT s, count(*) n, max(k) k FROM t GROUP BY s) g";
  ExpectSameWithinLimit(query);
  EXPECT_EQ(sql.Text(query), "1000000 | 1000000 | 499999500000");
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE " + query), HasSubstr("spilled_bytes="));
  ExpectSameWithinLimit(
      "SELECT count(*), sum(ascii(md5(concat_ws(',', half, low, n, m, list)))) FROM (SELECT half, min(s) low, "
      "count(s) n, median(k) m, group_concat(left(s, 3) ORDER BY k) list FROM t GROUP BY half) g");
  ExpectSameWithinLimit(
      "SELECT count(*), sum(ascii(s) * k) FROM (SELECT k, max(s) s FROM t GROUP BY k) g");  // in one phase
}

TEST_F(Memory, SortsSpill) {
  ExpectSameWithinLimit("SELECT k FROM t ORDER BY s DESC");
  ExpectSameWithinLimit("SELECT k FROM t ORDER BY half, s LIMIT 600000, 1000");
  ExpectSameWithinLimit("SELECT sum(r * k) FROM (SELECT k, rank() OVER (PARTITION BY k DIV 10 ORDER BY s) r FROM t) w");
}

TEST_F(Memory, JoinsOfEveryKindSpill) {
  const std::string pairs = "SELECT count(*), count(a.k), count(b.k), sum(ascii(a.s) * ascii(b.s)) FROM t a ";
  for (const char* distribution : {"broadcast", "shuffle"}) {
    sql.Run(fmt::format("SET join_distribution = '{}'", distribution));
    for (const char* kind : {"JOIN", "LEFT JOIN", "FULL JOIN"})
      ExpectSameWithinLimit(pairs + kind + " t b ON a.k = b.half AND a.s < b.s");
    for (const char* test : {"EXISTS", "NOT EXISTS", "k % 7 = 0 OR EXISTS"}) {
      ExpectSameWithinLimit(fmt::format(
          "SELECT count(*), sum(k) FROM t a WHERE {} (SELECT 1 FROM t b WHERE a.k = b.half AND a.s < b.s)", test));
    }
  }
  sql.Run("SET join_distribution = 'auto'");
  ExpectSameWithinLimit(pairs + "FULL JOIN t b ON a.k = b.k AND a.s < '8' AND b.s > '4'");  // colocated, and so shared
  EXPECT_EQ(sql.Text("SELECT count(*), sum(a.k - b.k) FROM t a JOIN t b USING (s)"), "1000000 | 0");
}

TEST_F(Memory, RowsThatAreUsedTwiceSpill) {
  ExpectSameWithinLimit(
      "WITH g AS (SELECT s, max(k) k FROM t GROUP BY s) SELECT count(*), sum(a.k) FROM g a JOIN g b ON a.k = b.k + 1 "
      "AND a.s < b.s");
}

TEST_F(Memory, WhatCannotSpillFailsAloneUnderEitherLimit) {
  const std::string one_group = "SELECT length(group_concat(s)) FROM t GROUP BY k >= 0";
  sql.Run(fmt::format("SET query_mem_limit = {}", kLimit));
  EXPECT_THAT(sql.ErrorOf(one_group), HasSubstr("query_mem_limit"));

  cluster->backend(0).MustStart({"--mem_limit_megabytes", "24"});
  ASSERT_TRUE(Eventually([&] { return sql.Text("SHOW HEALTH") == "green | "; }));
  sql.Run("SET query_mem_limit = DEFAULT");
  EXPECT_THAT(sql.ErrorOf(one_group), HasSubstr("mem_limit_megabytes"));
  EXPECT_EQ(sql.Text("SELECT count(DISTINCT s) FROM t"), "1000000");
  cluster->backend(0).MustStart();
}

class Overload : public OlapCluster {
 protected:
  Overload() : OlapCluster({"--max_running_queries", "1", "--qe_max_connection", "8"}) {
    sql.Run("CREATE TABLE t (k INT PRIMARY KEY, n INT)");
    sql.Run("INSERT INTO t VALUES " + Values(1000, [](int k) { return fmt::format("{}, 0", k); }));
  }

  void Await(const std::string& state, size_t count) {
    ASSERT_TRUE(Eventually([&] {
      return sql.Run(fmt::format("SHOW PROCESSLIST WHERE State = '{}' AND Info NOT LIKE 'SHOW%'", state)).size() ==
             count;
    }));
  }

  bool BackendsGoIdle() {
    return Eventually([&] { return !sql.SeesBusyBackend(); });
  }

  static constexpr const char* kEndless = "SELECT sum(a.k * b.k + c.k * d.k) FROM t a, t b, t c, t d";
};

TEST_F(Overload, QueriesWaitTheirTurnAndCanBeStoppedThere) {
  std::array clients = {cluster.Connect(), cluster.Connect(), cluster.Connect(), cluster.Connect()};
  const auto start = [&](size_t client, const char* query) {
    return std::async(std::launch::async, [&, client, query] { return clients[client].Try(query); });
  };
  auto endless = start(0, kEndless);
  ASSERT_TRUE(Eventually([&] { return sql.SeesBusyBackend(); }));
  auto update = start(1, "UPDATE t SET n = 1");
  Await("queued", 1);
  auto killed = start(2, "DELETE FROM t");
  Await("queued", 2);
  auto read = start(3, "SELECT sum(n) FROM t");
  Await("queued", 3);

  sql.KillQueryOf(clients[2]);
  EXPECT_EQ(killed.get().error_code, 1317);
  clients[2].Run("SET query_timeout = 1");
  EXPECT_THAT(clients[2].ErrorOf("SELECT * FROM t"), HasSubstr("query_timeout"));
  sql.KillQueryOf(clients[0]);
  EXPECT_EQ(endless.get().error_code, 1317);
  EXPECT_EQ(update.get().error_code, 0);
  EXPECT_THAT(read.get().rows, ElementsAre("1000"));
  EXPECT_TRUE(BackendsGoIdle());
}

TEST_F(Overload, AQueryWhoseClientIsStuckGivesUpItsPlaceWhenKilled) {
  SqlClient stuck = cluster.Connect();
  ASSERT_EQ(mysql_query(stuck.handle(), "SELECT a.k, b.k, c.k FROM t a, t b, t c"), 0);
  sql.KillQueryOf(stuck);
  EXPECT_EQ(sql.Text("SELECT count(*) FROM t"), "1000");
}

TEST_F(Overload, SigtermEndsADaemonThatIsBusy) {
  for (Daemon* daemon : {&cluster.backend(0), &cluster.frontend()}) {
    SqlClient client = cluster.Connect();
    auto endless = std::async(std::launch::async, [&] { return client.Try(kEndless); });
    ASSERT_TRUE(Eventually([&] { return sql.SeesBusyBackend(); }));
    daemon->process().Signal(SIGTERM);
    EXPECT_EQ(daemon->process().Wait(), 0);
    if (daemon != &cluster.frontend()) sql.KillQueryOf(client);
    EXPECT_NE(endless.get().error_code, 0);
    Restart(*daemon);
    EXPECT_TRUE(BackendsGoIdle());
  }
}

TEST_F(Overload, LongStatementsRunAndThosePastALimitAreRefused) {
  std::string list = "-1";
  std::string ors = "k = -1";
  for (int i = 0; i < 100'000; ++i) list += fmt::format(",{}", 2 * i);
  for (int i = 0; i < 10'000; ++i) ors += fmt::format(" OR (k = {} AND n <= {})", 4 * i, i);
  EXPECT_EQ(sql.Text(fmt::format("SELECT count(*) FROM t WHERE k IN ({})", list)), "500");
  EXPECT_EQ(sql.Text("SELECT count(*) FROM t WHERE " + ors), "250");
  std::string sums = "sum(k)";
  for (int i = 1; i <= 10'000; ++i) sums += fmt::format(", sum(k + {})", i);
  EXPECT_THAT(sql.ErrorOf(fmt::format("SELECT {} FROM t", sums)), HasSubstr("at most 10000 different aggregates"));
  EXPECT_THAT(sql.ErrorOf("SELECT " + std::string(100'000, '(')), HasSubstr("256"));

  std::vector<SqlClient> clients;
  const auto connect_many = [&] {
    while (clients.size() < 8) clients.emplace_back(cluster.frontend().address().port);
  };
  EXPECT_THAT(connect_many, testing::ThrowsMessage<std::exception>(HasSubstr("qe_max_connection")));
  EXPECT_THAT(sql.ErrorOf(fmt::format("SELECT '{}'", std::string(65 << 20, 'x'))), HasSubstr("max_allowed_packet"));
}

}  // namespace
}  // namespace trawl::test
