// Replicas are rebuilt, spread and drained, while writes go on.

#include <algorithm>
#include <map>
#include <thread>

#include "tests/olap/fixture.h"

namespace trawl::test {
namespace {

using testing::StartsWith;

class Repair : public OlapCluster {
 protected:
  Repair() : OlapCluster({"--tablet_repair_delay_seconds", "4"}) {}

  void Create(const std::string& table, const std::string& properties, int buckets = 8) {
    sql.Run(fmt::format("CREATE TABLE {} (k INT, s STRING) DISTRIBUTED BY HASH (k) BUCKETS {} PROPERTIES ({})", table,
                        buckets, properties));
    InsertHashes(table, kRows);
  }

  // How many replicas each backend that has any has, ascending.
  std::vector<int> Spread(const std::string& table) {
    std::map<std::string, int> by_backend;
    for (const std::string& backend : Cells("SHOW TABLETS FROM " + table, 1)) ++by_backend[backend];
    std::vector<int> counts;
    counts.reserve(by_backend.size());
    for (const auto& [backend, count] : by_backend) counts.push_back(count);
    std::ranges::sort(counts);
    return counts;
  }

  void AwaitGreen() {
    ASSERT_TRUE(Eventually([&] { return sql.Text("SHOW HEALTH") == "green | "; }))
        << sql.Text("SHOW HEALTH") << cluster.Logs();
  }

  std::string Decommission(size_t backend) {
    return sql.ErrorOf(
        fmt::format("ALTER SYSTEM DECOMMISSION BACKEND '{}'", cluster.backend(backend).address().ToString()));
  }

  static constexpr int kRows = 20'000;
};

TEST_F(Repair, TabletsSpreadOntoANewBackendAndDrainOffAnOldOne) {
  Create("single", "'replication_num' = '1'");
  for (const char* table : {"a", "b"}) Create(table, "'replication_num' = '2', 'colocate_with' = 'g'");
  // A load cannot be tried again, so none may meet a replica that has moved from under it.
  const TempDir dir;
  std::string rows;
  for (int k = 0; k < 50; ++k) rows += fmt::format("{}\tloaded\n", k);
  WriteFile(dir / "rows", rows);
  std::atomic<int> loads = 0;
  std::vector<std::jthread> clients;
  clients.reserve(2);
  for (int i = 0; i < 2; ++i) {
    clients.push_back(Repeat([&](SqlClient& client) {
      client.Run(fmt::format("LOAD DATA LOCAL INFILE '{}' INTO TABLE single", (dir / "rows").string()));
      ++loads;
      EXPECT_EQ(client.Text("SELECT count(*) FROM a JOIN b USING (k)"), std::to_string(kRows));
    }));
  }

  cluster.AddBackend("127.0.0.1");
  EXPECT_TRUE(Eventually([&] {
    return Spread("single") == std::vector{2, 2, 2, 2} && Spread("a") == std::vector{4, 4, 4, 4};
  })) << cluster.Logs();
  EXPECT_EQ(Cells("SHOW TABLETS FROM a", 1), Cells("SHOW TABLETS FROM b", 1));

  EXPECT_EQ(Decommission(0), "no error");
  EXPECT_TRUE(Eventually([&] { return sql.Run("SHOW BACKENDS").size() == 3; })) << cluster.Logs();
  clients.clear();
  EXPECT_TRUE(Eventually([&] { return std::filesystem::is_empty(cluster.storage_dir(0) / "segments"); }));
  cluster.backend(0).Kill();
  sql.Run("ALTER SYSTEM CREATE IMAGE");
  Restart(cluster.frontend());
  AwaitGreen();
  EXPECT_EQ(sql.Text("SELECT count(*) FROM single"), std::to_string(kRows + 50 * loads));
  Create("c", "'colocate_with' = 'g'");
  EXPECT_EQ(Cells("SHOW TABLETS FROM c", 1), Cells("SHOW TABLETS FROM b", 1));
  EXPECT_THAT(sql.Text("EXPLAIN SELECT 1 FROM a JOIN c USING (k)"),
              testing::Not(testing::AnyOf(HasSubstr("SHUFFLE"), HasSubstr("BROADCAST"))));
}

TEST_F(Repair, ADeadBackendsReplicasAreRebuiltElsewhere) {
  Create("t", "'replication_num' = '2'");
  Create("single", "'replication_num' = '1'");
  EXPECT_EQ(sql.Text("SHOW HEALTH"), "green | ");
  cluster.backend(0).Kill();
  EXPECT_TRUE(Eventually([&] { return Spread("t") == std::vector{8, 8}; })) << cluster.Logs();
  EXPECT_THAT(sql.Text("SHOW HEALTH"),
              testing::AllOf(StartsWith("red | "), HasSubstr("of test.single"), HasSubstr("is dead")));
  sql.Run("DROP TABLE single");
  EXPECT_THAT(sql.Text("SHOW HEALTH"), StartsWith("yellow | Backend "));
  sql.Run("DELETE FROM t WHERE k >= 10");

  // It comes back with replicas that are no longer its own, and is given some again.
  Restart(cluster.backend(0));
  EXPECT_TRUE(Eventually([&] { return Spread("t") == std::vector{5, 5, 6}; })) << cluster.Logs();
  AwaitGreen();
  cluster.backend(1).Kill();
  EXPECT_EQ(sql.Text("SELECT count(*) FROM t"), "10");
}

TEST_F(Repair, DecommissionNeedsRoomAndCanBeCancelled) {
  Create("t", "'replication_num' = '3'", 1);
  EXPECT_THAT(Decommission(0), HasSubstr("only 2 backends would be left"));
  cluster.AddBackend("127.0.0.1").Kill();
  EXPECT_EQ(Decommission(0), "no error");
  sql.Run("ALTER SYSTEM CREATE IMAGE");
  cluster.frontend().MustStart();
  sql = cluster.Connect();
  EXPECT_THAT(sql.Text("SHOW HEALTH"), HasSubstr("is being decommissioned"));
  sql.Run("CREATE TABLE u (k INT)");
  EXPECT_THAT(Cells("SHOW TABLETS FROM u", 1), testing::Not(testing::Contains(Cells("SHOW BACKENDS", 0)[0])));
  sql.Run(fmt::format("CANCEL DECOMMISSION BACKEND '{}'", cluster.backend(0).address().ToString()));
  EXPECT_THAT(sql.Run("SHOW BACKENDS WHERE SystemDecommissioned = 'true'"), ElementsAre());
}

TEST_F(Repair, ATableThatIsCreatedDuringAnOutageGetsAllItsReplicas) {
  cluster.backend(0).Kill();
  sql.Run("CREATE TABLE t AS SELECT 1 AS k");
  Restart(cluster.backend(0));
  AwaitGreen();
  ExpectOnEachReplica("SELECT k FROM t", {"1"});
}

TEST_F(Repair, ACrashInAMoveLosesNothing) {
  Create("t", "'replication_num' = '1'");
  for (const char* point : {"move.before_log", "move.logged"}) {
    cluster.frontend().Start({"--crash_at", point});
    if (point == std::string_view("move.before_log")) cluster.AddBackend("127.0.0.1");
    AwaitCrash(cluster.frontend());
  }
  cluster.frontend().MustStart();
  sql = cluster.Connect();
  EXPECT_TRUE(Eventually([&] {
    return Spread("t") == std::vector{2, 2, 2, 2} && sql.Run("SHOW BACKENDS WHERE TabletNum != 2").empty();
  }));
  EXPECT_EQ(sql.Text("SELECT count(DISTINCT k) FROM t"), std::to_string(kRows));
}

TEST_F(Repair, DamagedReplicasAreReadAroundAndMended) {
  Create("t", "'replication_num' = '3'", 1);
  const std::string query = "SELECT count(DISTINCT k), count(DISTINCT s) FROM t";
  const Rows whole = {fmt::format("{0} | {0}", kRows)};
  // The read meets the first. The copy that mends it may meet the second, and must not take its bytes.
  const size_t first = HolderOf("t", 0);
  const size_t second = HolderOf("t", 1);
  for (const auto& file : std::filesystem::directory_iterator(cluster.storage_dir(first) / "segments"))
    std::filesystem::remove(file.path());
  for (const auto& file : std::filesystem::directory_iterator(cluster.storage_dir(second) / "segments"))
    FlipMiddleByte(file.path());
  EXPECT_EQ(sql.Run(query), whole);
  AwaitGreen();
  EXPECT_THAT(cluster.Logs(), HasSubstr("is damaged"));
  for (size_t i = 0; i < kBackends; ++i) {
    if (i != first) cluster.backend(i).Kill();
  }
  EXPECT_EQ(sql.Run(query), whole);
}

TEST_F(Repair, AReplicaThatCannotBeMendedIsRebuiltElsewhere) {
  Create("t", "'replication_num' = '2'", 1);
  const std::string first = Cells("SHOW TABLETS FROM t", 1)[0];
  std::filesystem::remove_all(cluster.storage_dir(HolderOf("t", 0)) / "segments");
  EXPECT_EQ(sql.Text("SELECT count(DISTINCT s) FROM t"), std::to_string(kRows));
  EXPECT_THAT(sql.Text("SHOW TABLETS FROM t"), HasSubstr("DAMAGED"));
  AwaitGreen();
  EXPECT_THAT(Cells("SHOW TABLETS FROM t", 1), testing::Not(testing::Contains(first)));
}

}  // namespace
}  // namespace trawl::test
