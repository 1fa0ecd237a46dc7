// `kill -9` at each step of a write.

#include "tests/olap/fixture.h"

namespace trawl::test {
namespace {

constexpr int kRows = 20'000;
constexpr const char* kSummary = "SELECT count(*), sum(v), count(DISTINCT k) FROM t WHERE v >= 0";

// Each load adds 1 to the `v` of every key, so a load that is seen in part, or twice, shows in the sum.
class Crash : public OlapCluster {
 protected:
  void CreateTable(int replicas) {
    sql.Run(fmt::format(
        "CREATE TABLE t (k INT, v INT SUM, pad STRING REPLACE, INDEX (v)) DISTRIBUTED BY HASH (k) BUCKETS 3 "
        "PROPERTIES ('replication_num' = '{}')",
        replicas));
    std::string rows;
    for (int k = 0; k < kRows; ++k)
      rows += fmt::format("{}\t1\t{:x}\n", k, std::hash<std::string>()(std::to_string(k)));
    WriteFile(dir_ / "rows", rows);
    ASSERT_TRUE(Load());
  }

  bool Load() {
    return sql.Try(fmt::format("LOAD DATA LOCAL INFILE '{}' INTO TABLE t", (dir_ / "rows").string())).error_code == 0;
  }

  static Rows After(int loads) { return {fmt::format("{0} | {1} | {0}", kRows, loads * kRows)}; }

  void ExpectKilledAndRestart(Daemon& daemon) {
    AwaitCrash(daemon);
    Restart(daemon);
  }

 private:
  TempDir dir_;
};

class FrontendCrash : public Crash, public testing::WithParamInterface<std::pair<const char*, int>> {};

TEST_P(FrontendCrash, LeavesAllOfALoadOrNone) {
  const auto [point, loads] = GetParam();
  CreateTable(3);
  Restart(cluster.frontend(), {"--crash_at", point});
  EXPECT_FALSE(Load());
  ExpectKilledAndRestart(cluster.frontend());
  EXPECT_EQ(sql.Run(kSummary), After(loads));
  EXPECT_TRUE(Load());
  AwaitHealthy("t");
  ExpectOnEachReplica(kSummary, After(loads + 1));
}

INSTANTIATE_TEST_SUITE_P(Olap, FrontendCrash,
                         testing::Values(std::pair("write.all_staged", 1), std::pair("commit.before_log", 1),
                                         std::pair("commit.logged", 2)));

class BackendCrash : public Crash, public testing::WithParamInterface<const char*> {};

TEST_P(BackendCrash, OfTheOnlyReplicaFailsTheWholeLoad) {
  CreateTable(1);
  Restart(cluster.backend(1), {"--crash_at", GetParam()});
  EXPECT_FALSE(Load());
  ExpectKilledAndRestart(cluster.backend(1));
  EXPECT_EQ(sql.Run(kSummary), After(1));
  EXPECT_TRUE(Load());
  EXPECT_EQ(sql.Run(kSummary), After(2));
}

TEST_P(BackendCrash, OfOneReplicaInThreeLosesNothing) {
  CreateTable(3);
  Restart(cluster.backend(1), {"--crash_at", GetParam()});
  // Once all is staged, the load no longer needs that backend to read its share of the file.
  const bool is_loaded = Load();
  EXPECT_TRUE(is_loaded || std::string_view(GetParam()) == "write.staged");
  EXPECT_EQ(sql.Run(kSummary), After(is_loaded ? 2 : 1));
  ExpectKilledAndRestart(cluster.backend(1));
  AwaitHealthy("t");
  ExpectOnEachReplica(kSummary, After(is_loaded ? 2 : 1));
}

INSTANTIATE_TEST_SUITE_P(Olap, BackendCrash,
                         testing::Values("write.staged", "commit.merged", "commit.one_tablet", "commit.synced"));

TEST_F(Crash, AVersionThatWasNeverLoggedIsUndoneUnasked) {
  CreateTable(3);
  Restart(cluster.frontend(), {"--crash_at", "commit.before_log"});
  EXPECT_FALSE(Load());
  ExpectKilledAndRestart(cluster.frontend());
  AwaitHealthy("t");
  ExpectOnEachReplica(kSummary, After(1));
}

TEST_F(Crash, DuringACompactionOrACopyLosesNothing) {
  CreateTable(3);
  Restart(cluster.backend(0), {"--crash_at", "compaction.written"});
  sql.Run("DELETE FROM t WHERE k % 2 = 0");
  AwaitCrash(cluster.backend(0));
  sql.Run("DELETE FROM t");
  EXPECT_TRUE(Load());
  cluster.backend(0).Start({"--crash_at", "copy.fetched"});
  ExpectKilledAndRestart(cluster.backend(0));
  AwaitHealthy("t");
  ExpectOnEachReplica(kSummary, After(1));
}

TEST_F(Crash, DuringCreateTableLeavesNothing) {
  const auto has_no_replicas = [&] { return sql.Run("SHOW BACKENDS WHERE TabletNum > 0").empty(); };
  Restart(cluster.frontend(), {"--crash_at", "create.before_log"});
  EXPECT_NE(sql.Try("CREATE TABLE t (a INT)").error_code, 0);
  ExpectKilledAndRestart(cluster.frontend());
  EXPECT_THAT(sql.Run("SHOW TABLES"), ElementsAre());

  Restart(cluster.backend(2), {"--crash_at", "create.replicas"});
  cluster.backend(1).Kill();
  EXPECT_THAT(sql.ErrorOf("CREATE TABLE t (a INT)"), HasSubstr("'replication_num' is 3, but 1 backend is alive"));
  cluster.backend(1).MustStart();
  ExpectKilledAndRestart(cluster.backend(2));
  EXPECT_THAT(sql.Run("SHOW TABLES"), ElementsAre());
  sql.Run("CREATE TABLE probe (a INT) DISTRIBUTED BY RANDOM BUCKETS 1");
  EXPECT_TRUE(Eventually([&] {
    sql.Run("SHOW TABLETS FROM probe");  // which asks each backend for all that it has
    return sql.Run("SHOW BACKENDS WHERE TabletNum != 1").empty();
  }));
  sql.Run("DROP TABLE probe");
  EXPECT_TRUE(Eventually(has_no_replicas));
}

}  // namespace
}  // namespace trawl::test
