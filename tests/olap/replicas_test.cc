#include <algorithm>
#include <csignal>
#include <thread>

#include "tests/olap/fixture.h"

namespace trawl::test {
namespace {

class Replicas : public OlapCluster {
 protected:
  void InsertMany(const std::string& table) { InsertHashes(table, 30'000); }
};

TEST_F(Replicas, AreApartAndEvenAndColocatedTablesShareThem) {
  const auto create = [](const char* name, const char* type, const char* more) {
    return fmt::format(
        "CREATE TABLE {} (k {}) PARTITION BY RANGE (k) (START (0) END (20) EVERY (10)) DISTRIBUTED BY HASH (k) {}",
        name, type, more);
  };
  const char* colocated = "BUCKETS 6 PROPERTIES ('replication_num' = '2', 'colocate_with' = 'g')";
  sql.Run(create("a", "INT", colocated));
  sql.Run(create("b", "INT", "PROPERTIES ('colocate_with' = 'g')"));
  sql.Run("ALTER TABLE b ADD PARTITION p20 VALUES LESS THAN (30)");
  const Rows backends = Cells("SHOW TABLETS FROM a PARTITION (p0)", 1);
  ASSERT_EQ(backends.size(), 12);
  for (size_t i = 0; i < backends.size(); i += 2) EXPECT_NE(backends[i], backends[i + 1]);
  EXPECT_EQ(std::ranges::count(backends, backends[0]), 4);
  for (const char* other : {"a PARTITION (p10)", "b PARTITION (p0)", "b PARTITION (p20)"})
    EXPECT_EQ(Cells(fmt::format("SHOW TABLETS FROM {}", other), 1), backends);
  EXPECT_THAT(sql.ErrorOf(create("c", "BIGINT", colocated)), HasSubstr("bucket columns of types (int)"));
  EXPECT_THAT(sql.ErrorOf(fmt::format("ALTER SYSTEM DROP BACKEND '{}'", cluster.backend(0).address().ToString())),
              HasSubstr("holds a replica"));
}

TEST_F(Replicas, AWriteNeedsAMajorityAndAReadOneThatMissedNothing) {
  sql.Run("CREATE TABLE t (k INT, s STRING)");
  cluster.backend(0).Kill();
  InsertMany("t");
  cluster.backend(1).Kill();
  EXPECT_THAT(sql.ErrorOf("INSERT INTO t VALUES (1, 'lost')"),
              HasSubstr("could not be written on 2 of its 3 replicas"));
  EXPECT_THAT(sql.Run("SELECT count(*) FROM t"), ElementsAre("30000"));

  cluster.backend(2).Kill();
  ASSERT_TRUE(cluster.backend(0).Start());
  AwaitAlive(1);
  EXPECT_THAT(sql.ErrorOf("SELECT count(*) FROM t"), HasSubstr("no live backend has all of tablet"));
  ASSERT_TRUE(cluster.backend(2).Start());
  AwaitAlive(2);
  sql.Run("DELETE FROM t WHERE k >= 10");
  cluster.backend(2).Kill();
  EXPECT_THAT(sql.Run("SELECT count(*) FROM t"), ElementsAre("10"));
}

TEST_F(Replicas, AnEmptyBackendCatchesUpAndAnIndexIsBuiltWhileWritesGoOn) {
  sql.Run("CREATE TABLE t (k INT, s STRING) PRIMARY KEY (k) DISTRIBUTED BY HASH (k) BUCKETS 2");
  InsertMany("t");
  std::atomic<int> written = 0;
  std::jthread writer = Repeat([&](SqlClient& client) {
    client.Run(fmt::format("INSERT INTO t VALUES ({}, 'new')", written * 7));
    ++written;
  });
  cluster.backend(0).Kill();
  sql.Run("CREATE INDEX i ON t (s)");
  std::filesystem::remove_all(cluster.storage_dir(0));
  Restart(cluster.backend(0));
  EXPECT_TRUE(Eventually([&] { return sql.Run("SHOW TABLETS FROM t WHERE State != 'NORMAL'").empty(); }));
  writer = {};
  AwaitHealthy("t");
  const std::string query = "SELECT count(*) FROM t WHERE s = 'new'";
  EXPECT_THAT(sql.Text("EXPLAIN " + query), HasSubstr("INDEX LOOKUP"));
  ExpectOnEachReplica(query, {std::to_string(written)});
}

TEST_F(Replicas, ConcurrentUpdatesLoseNoneAndReadersSeeWholeStatements) {
  constexpr int kAccounts = 20;
  sql.Run("CREATE TABLE t (k INT, balance INT, moves INT) PRIMARY KEY (k)");
  sql.Run("INSERT INTO t VALUES " + Values(kAccounts, [](int k) { return fmt::format("{}, 100, 0", k); }));
  std::atomic<int> begun = 0;
  std::vector<std::jthread> clients;
  clients.reserve(4);
  for (int i = 0; i < 4; ++i) {
    clients.push_back(Repeat([&](SqlClient& client) {
      const int from = ++begun % kAccounts;
      client.Run(
          fmt::format("UPDATE t SET balance = balance + IF(k = {0}, -1, 1), moves = moves + 1 WHERE k IN ({0}, {1})",
                      from, (from + 7) % kAccounts));
    }));
  }
  while (begun < 300 && !HasFailure())
    EXPECT_THAT(sql.Run("SELECT count(*), sum(balance) FROM t"), ElementsAre("20 | 2000"));
  clients.clear();
  EXPECT_THAT(sql.Run("SELECT sum(moves) FROM t"), ElementsAre(std::to_string(2 * begun)));
}

TEST_F(Replicas, ABackendThatHangsIsLeftBehind) {
  sql.Run("CREATE TABLE t (k INT, s STRING) DISTRIBUTED BY HASH (k) BUCKETS 1");
  cluster.backend(1).process().Signal(SIGSTOP);
  ASSERT_TRUE(cluster.frontend().Start());
  sql = cluster.Connect();
  sql.Run("INSERT INTO t VALUES (1, 'a')");
  cluster.backend(1).process().Signal(SIGCONT);
  AwaitHealthy("t");
  ExpectOnEachReplica("SELECT * FROM t", {"1 | a"});
}

TEST_F(Replicas, DroppingFreesTheDisk) {
  const auto is_freed = [&] { return Eventually([&] { return SegmentFiles() == 0; }); };
  sql.Run("CREATE TABLE t (k INT, s STRING) PARTITION BY RANGE (k) (PARTITION p VALUES LESS THAN MAXVALUE)");
  sql.Run("CREATE TABLE u LIKE t");
  InsertMany("t");
  InsertMany("u");
  EXPECT_GT(SegmentFiles(), 0);
  sql.Run("TRUNCATE TABLE u");
  sql.Run("ALTER TABLE t DROP PARTITION p");
  EXPECT_TRUE(is_freed());

  InsertMany("u");
  cluster.backend(0).Kill();
  sql.Run("DROP DATABASE test");
  EXPECT_GT(SegmentFiles(), 0);
  ASSERT_TRUE(cluster.backend(0).Start());
  EXPECT_TRUE(is_freed());
}

TEST_F(Replicas, AnotherClusterLeavesThemAlone) {
  sql.Run("CREATE TABLE t (k INT, s STRING)");
  InsertMany("t");
  MiniCluster other(std::vector<std::string>{});
  SqlClient stranger = other.Connect();
  stranger.Run(fmt::format("ALTER SYSTEM ADD BACKEND '{}'", cluster.backend(0).address().ToString()));
  EXPECT_THAT(stranger.ErrorOf("CREATE TABLE t (a INT)"), HasSubstr("another cluster's tablets"));
  EXPECT_TRUE(Eventually([&] { return stranger.Text("SHOW BACKENDS").find("another cluster") != std::string::npos; }));
  ExpectOnEachReplica("SELECT count(s) FROM t", {"30000"});
}

TEST_F(Replicas, DamageIsAnErrorAndNeverWrongRows) {
  sql.Run("CREATE TABLE t (k INT, s STRING) DISTRIBUTED BY RANDOM BUCKETS 1");
  InsertMany("t");
  for (size_t i = 0; i < kBackends; ++i) {
    for (const auto& file : std::filesystem::directory_iterator(cluster.storage_dir(i) / "segments"))
      FlipMiddleByte(file.path());
  }
  EXPECT_THAT(sql.ErrorOf("SELECT max(k), max(s) FROM t"), HasSubstr("does not match its checksum"));

  cluster.backend(0).Kill();
  std::filesystem::remove_all(cluster.storage_dir(0) / "meta");
  EXPECT_THAT(cluster.backend(0).RefusalOf({}), HasSubstr("has segments but no database"));
  EXPECT_THAT(cluster.backend(0).RefusalOf({"--storage_root_path", cluster.storage_dir(1)}),
              HasSubstr("set another storage_root_path"));
}

TEST_F(Replicas, ShowCreateTableDefinesTheSameTable) {
  for (
      const char* definition :
      {"(a INT DEFAULT 5 COMMENT 'it''s', b DATETIME(3) DEFAULT CURRENT_TIMESTAMP, INDEX i (a) INCLUDE (b) COMMENT "
       "'x') ORDER BY (b)",
       R"((s STRING DEFAULT 'a"\\b', id INT PRIMARY KEY, j JSON DEFAULT '{"a":1}') PROPERTIES ('colocate_with' = 'g'))",
       "(a INT, b DATE, c INT MIN) COMMENT 'c' PARTITION BY RANGE (a, b) (PARTITION p VALUES LESS THAN (5), "
       "PARTITION q VALUES LESS THAN (5, '2024-01-01'), PARTITION r VALUES LESS THAN MAXVALUE)"}) {
    sql.Run(fmt::format("CREATE TABLE t {}", definition));
    const std::string shown = sql.Text("SHOW CREATE TABLE t");
    sql.Run("DROP TABLE t");
    sql.Run(shown.substr(shown.find("CREATE")));
    sql.Run("ALTER SYSTEM CREATE IMAGE");
    Restart(cluster.frontend());
    EXPECT_EQ(sql.Text("SHOW CREATE TABLE t"), shown);
    sql.Run("DROP TABLE t");
  }
}

}  // namespace
}  // namespace trawl::test
