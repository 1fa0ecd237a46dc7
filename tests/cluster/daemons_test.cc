#include <csignal>
#include <set>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

class Daemons : public ProxiedCluster {
 protected:
  size_t LiveBackends() { return sql.Run("SHOW BACKENDS WHERE Alive = 'true'").size(); }
};

TEST_F(Daemons, AcknowledgedDdlSurvivesKill) {
  CreateTable("numbers", ", 'time_zone' = '+01:00'");
  sql.Run(CreateTableSql("dropped", server.url(), "numbers"));
  sql.Run("ALTER SYSTEM CREATE IMAGE");
  sql.Run("DROP TABLE dropped");
  CreateCatalog(server.url());
  const std::string definition = sql.Text("SHOW CREATE TABLE t");

  std::atomic<int> acknowledged = 0;
  std::jthread writer([&, client = cluster.Connect()]() mutable {
    while (client.Try(fmt::format("CREATE DATABASE d{}", acknowledged.load())).error_code == 0) ++acknowledged;
  });
  ASSERT_TRUE(Eventually([&] { return acknowledged > 20; }));
  cluster.frontend().Kill();
  writer.join();
  ASSERT_TRUE(cluster.frontend().Start());

  sql = cluster.Connect();
  EXPECT_THAT(sql.Run("SHOW DATABASES LIKE 'd%'").size(), testing::AnyOf(acknowledged + 0, acknowledged + 1));
  EXPECT_THAT(sql.Run("SHOW TABLES"), ElementsAre("t"));
  EXPECT_EQ(sql.Text("SHOW CREATE TABLE t"), definition);
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  EXPECT_EQ(sql.Text("SELECT count(*) FROM c.default_db.evens"), "6000");
}

TEST_F(Daemons, ViewsSurviveARestart) {
  sql.Run("CREATE VIEW in_image (x) AS SELECT 1");
  sql.Run("ALTER SYSTEM CREATE IMAGE");
  sql.Run("CREATE VIEW in_log AS SELECT x + 1 AS y FROM in_image");
  ASSERT_TRUE(cluster.frontend().Start());
  EXPECT_EQ(cluster.Connect().Text("SELECT x, y FROM in_image, in_log"), "1 | 2");
}

TEST_F(Daemons, ArrayColumnStaysOneAfterRestart) {
  server.Create("promoted", 1, "{}");
  server.Load("promoted", 1, 1, [](int) { return R"({"v":1})"; });
  CreateCatalog(server.url());
  EXPECT_EQ(sql.Text("SELECT v FROM c.default_db.promoted"), "1");
  server.Load("promoted", 1, 1, [](int) { return R"({"v":[1,2]})"; });
  EXPECT_EQ(sql.Text("SELECT v FROM c.default_db.promoted"), "[1,2]");
  server.Load("promoted", 1, 1, [](int) { return R"({"v":3})"; });
  ASSERT_TRUE(cluster.frontend().Start());
  EXPECT_EQ(cluster.Connect().Text("SELECT v FROM c.default_db.promoted"), "[3]");
}

TEST_F(Daemons, AnArrayInOneTableOfAJoinLeavesTheOtherAlone) {
  for (const char* index : {"single", "several"}) {
    server.Create(index, 1, "{}");
    server.Load(index, 1, 1, [](int) { return R"({"v":1})"; });
  }
  CreateCatalog(server.url());
  const std::string join = "SELECT a.v, b.v FROM c.default_db.single a, c.default_db.several b";
  EXPECT_EQ(sql.Text(join), "1 | 1");
  server.Load("several", 1, 1, [](int) { return R"({"v":[1,2]})"; });
  EXPECT_EQ(sql.Text(join), "1 | [1,2]");
}

TEST_F(Daemons, TornRecordIsDroppedAndDamageStopsStartUp) {
  sql.Run("CREATE DATABASE torn");
  cluster.frontend().Kill();
  const std::filesystem::path log = cluster.meta_dir() / "edits.log";
  resize_file(log, file_size(log) - 3);
  ASSERT_TRUE(cluster.frontend().Start());
  EXPECT_THAT(cluster.Connect().Run("SHOW DATABASES"), ElementsAre("information_schema", "test"));

  cluster.frontend().Kill();
  std::string bytes = ReadFile(log);
  bytes[bytes.find("test")] = 'b';
  WriteFile(log, bytes);
  EXPECT_THAT(cluster.frontend().RefusalOf({}), HasSubstr("edits.log is damaged"));
}

TEST_F(Daemons, QueriesGoOnWithoutADeadBackend) {
  CreateTable();
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  cluster.backend(0).Kill();
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  EXPECT_EQ(LiveBackends(), 1);
  cluster.backend(1).Kill();
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("No backend is alive"));
  EXPECT_EQ(sql.Text("SELECT 1"), "1");
  ASSERT_TRUE(cluster.backend(0).Start());
  ASSERT_TRUE(Eventually([&] { return LiveBackends() == 1; }));
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
}

TEST_F(Daemons, BackendsAreAddedAndDropped) {
  const std::string address = cluster.backend(0).address().ToString();
  EXPECT_THAT(sql.ErrorOf(fmt::format("ALTER SYSTEM ADD BACKEND 'localhost:{}'", cluster.backend(0).address().port)),
              HasSubstr("already exists"));
  EXPECT_THAT(sql.ErrorOf("ALTER SYSTEM ADD BACKEND 'no-port'"), HasSubstr("host:heartbeat_service_port"));
  sql.Run(fmt::format("ALTER SYSTEM DROP BACKEND '{}'", address));
  EXPECT_THAT(sql.ErrorOf(fmt::format("ALTER SYSTEM DROP BACKEND '{}'", address)), HasSubstr("does not exist"));
  sql.Run("ALTER SYSTEM ADD BACKEND '127.0.0.1:1'");
  EXPECT_THAT(sql.Text("SHOW BACKENDS WHERE Alive = 'false'"), HasSubstr("No answer from the backend at 127.0.0.1:1"));
  CreateTable();
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
}

TEST_F(Daemons, StopCleanlyOnSigterm) {
  CreateTable();
  sql.Run(kScan);
  for (Daemon* daemon : {&cluster.backend(0), &cluster.frontend()}) {
    daemon->process().Signal(SIGTERM);
    EXPECT_EQ(daemon->process().Wait(), 0) << daemon->process().Output();
  }
}

TEST_F(Daemons, SayWhatIsWrongWithTheirSettings) {
  const TempDir dir;
  const auto complaint = [&](const std::string& conf) {
    WriteFile(dir / "fe.conf", conf);
    Process frontend({cluster.frontend().program(), "--conf", dir / "fe.conf", "--meta_dir", dir / "meta",
                      "--spill_dir", dir / "spill"},
                     dir / "out");
    return frontend.Wait() != 0 ? frontend.Output() : "it started";
  };
  EXPECT_THAT(complaint("query_prot = 1\n"), HasSubstr("'query_prot'; did you mean 'query_port'?"));
  EXPECT_THAT(complaint("qe_max_connection = 1000000000\n"), HasSubstr("raise `ulimit -Hn`"));
  EXPECT_THAT(complaint("etcd_endpoints = 127.0.0.1:1\n"), HasSubstr("No answer from etcd at 127.0.0.1:1"));
  WriteFile(dir / "token", std::string(32, 'x'));
  EXPECT_THAT(
      complaint("etcd_endpoints = a:1\nbind_address = 0.0.0.0\ncluster_token_file = " + (dir / "token").string()),
      HasSubstr("set advertise_address"));
  EXPECT_THAT(complaint("query_port = many\n"), HasSubstr("query_port"));
  const int taken = cluster.frontend().address().port;
  EXPECT_THAT(complaint(fmt::format("\xEF\xBB\xBF# saved on Windows\r\n\r\nquery_port = {} # taken\r\n", taken)),
              HasSubstr(fmt::format("cannot listen on 127.0.0.1:{}", taken)));
}

TEST_F(Daemons, OneHungClusterDelaysNoOtherTable) {
  CreateTable("evens");
  sql.Run(CreateTableSql("healthy", server.url(), "numbers"));
  std::atomic<bool> is_hung = true;
  proxy.SetHandler([&](const ProxyRequest&) {
    Eventually([&] { return !is_hung; });
    return ProxyReply{500, "out of order"};
  });
  std::set<std::string> syncs;
  EXPECT_TRUE(Eventually([&] {
    syncs.insert(sql.Text("SHOW TABLE STATUS LIKE 'healthy'"));
    return syncs.size() >= 3;
  }));
  EXPECT_EQ(sql.Text("SELECT count(*) FROM healthy"), "12000");
  is_hung = false;
  EXPECT_TRUE(Eventually(
      [&] { return !sql.Run("SHOW TABLE STATUS WHERE Last_error LIKE '%HTTP 500: out of order'").empty(); }));
  proxy.SetHandler(nullptr);
  EXPECT_TRUE(Eventually([&] { return sql.Run("SHOW TABLE STATUS WHERE Last_error IS NOT NULL").empty(); }));
}

}  // namespace
}  // namespace trawl::test
