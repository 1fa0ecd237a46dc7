#include <mysql.h>

#include <csignal>
#include <future>

#include "fe/journal/etcd_journal.h"
#include "tests/faults/fixture.h"
#include "tests/support/search_server.h"

namespace trawl::test {
namespace {

class Frontends : public ThreeFrontends {
 protected:
  // The first, with these flags. One that stops cleanly gives up its lease.
  void RestartAsLeader(const Flags& flags) {
    for (size_t i = kNodes; i-- > 0;) {
      cluster.frontend(i).process().Signal(SIGTERM);
      EXPECT_EQ(cluster.frontend(i).process().Wait(), 0);
    }
    for (size_t i = 0; i < kNodes; ++i) cluster.frontend(i).MustStart(i == 0 ? flags : Flags());
  }
};

TEST_F(Frontends, FollowersForwardWritesAndSeeEachAtOnce) {
  std::array clients = {On(0), On(1), On(2)};
  clients[1].Run("CREATE TABLE t (k INT PRIMARY KEY, v STRING)");
  for (int k = 1; k <= 30; ++k) {
    clients[k % 3].Run(fmt::format("INSERT INTO t VALUES ({}, 'v')", k));
    ASSERT_EQ(clients[(k + 1 + k / 3 % 2) % 3].Text("SELECT count(*) FROM t"), std::to_string(k));
  }

  SqlClient& follower = clients[2];
  follower.Run("SET @suffix = '!', time_zone = '+02:00', autocommit = 0");
  follower.Run("UPDATE t SET v = concat(from_unixtime(0), @suffix) WHERE k <= 2");
  EXPECT_EQ(mysql_affected_rows(follower.handle()), 2);
  EXPECT_EQ(clients[1].Text("SELECT v FROM t WHERE k = 1"), "1970-01-01 02:00:00!");
  EXPECT_THAT(follower.ErrorOf("ROLLBACK"), HasSubstr("Nothing was rolled back"));
  EXPECT_THAT(follower.ErrorOf("INSERT INTO t (nope) VALUES (1)"), HasSubstr("1054"));
  follower.Run("DROP DATABASE test");
  EXPECT_EQ(follower.Text("SELECT database()"), "NULL");
  EXPECT_EQ(follower.Run("SHOW FRONTENDS WHERE Role = 'FOLLOWER' AND Alive = 'true'").size(), 2);
}

TEST_F(Frontends, FollowersForwardFilesAndArrays) {
  SqlClient follower = On(1);
  follower.Run("CREATE TABLE t (k INT, v STRING)");
  const TempDir dir;
  std::string rows;
  for (int k = 0; k < 100'000; ++k) rows += fmt::format("{}\tsome text\n", k);
  const std::string load = fmt::format("LOAD DATA LOCAL INFILE '{}' INTO TABLE t", (dir / "rows").string());
  WriteFile(dir / "rows", "\xFF\xFE" + rows);
  EXPECT_THAT(follower.ErrorOf(load), HasSubstr("UTF-16"));
  WriteFile(dir / "rows", rows);
  follower.Run(load);
  for (const char* status : {"Success", "Label Already Exists"})
    EXPECT_THAT(cluster.StreamLoad(dir / "rows", "t", {"label: once"}, 2), HasSubstr(status));
  EXPECT_EQ(On(0).Text("SELECT count(*), count(DISTINCT k) FROM t"), "200000 | 100000");

  const SearchServer server;
  server.Create("forwarded", 1, "{}");
  server.Load("forwarded", 1, 1, [](int) { return R"({"v":1})"; });
  follower.Run(CreateTableSql("e", server.url(), "forwarded"));
  EXPECT_EQ(follower.Text("SELECT v FROM e"), "1");
  server.Load("forwarded", 1, 1, [](int) { return R"({"v":[1,2]})"; });
  EXPECT_EQ(follower.Text("SELECT v FROM e"), "[1,2]");
  server.Load("forwarded", 1, 1, [](int) { return R"({"v":3})"; });
  EXPECT_EQ(On(2).Text("SELECT v FROM e"), "[3]");
}

TEST_F(Frontends, ALeaderThatWakesDeposedLosesNoWriteAndUndoesNone) {
  On(0).Run("CREATE TABLE t (k INT PRIMARY KEY, n INT)");
  On(0).Run("INSERT INTO t VALUES (1, 0)");
  RestartAsLeader({"--pause_at", "commit.before_log"});

  // Its replicas have made the version, and it has yet to log it.
  SqlClient old_leader = On(0);
  auto stale = std::async(std::launch::async, [&] { return old_leader.ErrorOf("UPDATE t SET n = n + 1"); });
  ASSERT_TRUE(Eventually([&] { return Leader(1) != 0; }));
  SqlClient follower = On(1);
  follower.Run("UPDATE t SET n = n + 10");
  follower.Run("CREATE TABLE u AS SELECT 5 AS five");
  cluster.frontend(0).process().Signal(SIGCONT);

  EXPECT_EQ(stale.get(), "no error");  // by way of the new leader, and from what that wrote
  EXPECT_TRUE(TurnsGreen());
  for (size_t i = 0; i < kNodes; ++i) EXPECT_EQ(On(i).Text("SELECT n, five FROM t, u"), "11 | 5");
}

TEST_F(Frontends, AFollowerSaysWhenItCannotKnowAStatementsFate) {
  On(0).Run("CREATE TABLE t (k INT)");
  RestartAsLeader({"--crash_at", "commit.logged"});
  cluster.frontend(2).Kill();
  SqlClient follower = On(1);
  EXPECT_THAT(follower.ErrorOf("INSERT INTO t VALUES (1)"),
              testing::AllOf(HasSubstr("1180"), HasSubstr("may or may not")));
  follower.Run("INSERT INTO t VALUES (2)");
  EXPECT_THAT(follower.Sorted("SELECT k FROM t"), ElementsAre("1", "2"));

  ASSERT_TRUE(Eventually([&] { return follower.Run("SHOW FRONTENDS WHERE Alive = 'true'").size() == 1; }));
  EXPECT_THAT(follower.Text("SHOW HEALTH"), testing::StartsWith("yellow | Frontend "));
  for (const std::string& row : follower.Run("SHOW FRONTENDS")) {
    EXPECT_THAT(follower.ErrorOf(fmt::format("ALTER SYSTEM DROP FRONTEND '{}'", row.substr(0, row.find(' ')))),
                HasSubstr(row.find("LEADER") != std::string::npos ? "is alive" : "no error"));
  }
  EXPECT_TRUE(TurnsGreen(1));
}

TEST_F(Frontends, AKillStopsAWriteThatWasForwarded) {
  SqlClient watcher = On(1);
  watcher.Run("CREATE TABLE t AS SELECT k FROM UNNEST(array_generate(1, 2000)) AS u(k)");
  SqlClient writer = On(1);
  auto endless = std::async(std::launch::async, [&] {
    return writer.Try("INSERT INTO t SELECT max(a.k % b.k + c.k % d.k) FROM t a, t b, t c, t d");
  });
  const auto is_running = [&] { return watcher.SeesBusyBackend(); };
  ASSERT_TRUE(Eventually(is_running));
  watcher.KillQueryOf(writer);
  EXPECT_EQ(endless.get().error_code, 1317);
  EXPECT_TRUE(Eventually(std::not_fn(is_running)));
  EXPECT_EQ(writer.Text("SELECT count(*) FROM t"), "2000");
}

TEST_F(Frontends, AccountsHoldOnEachAtOnce) {
  On(1).Run("CREATE TABLE t (k INT)");
  On(1).Run("CREATE USER writer IDENTIFIED BY 'pw'");
  On(2).Run("GRANT INSERT, SELECT ON t TO writer");
  SqlClient writer(cluster.frontend(1).address().port, 0, "writer", "pw");
  writer.Run("INSERT INTO test.t VALUES (1)");
  EXPECT_THAT(writer.ErrorOf("DROP TABLE test.t"), HasSubstr("1142: DROP command denied"));
  On(2).Run("REVOKE ALL ON t FROM writer");
  EXPECT_THAT(writer.ErrorOf("SELECT * FROM test.t"), HasSubstr("1142: SELECT command denied"));
}

TEST_F(Frontends, WithoutEtcdTheySayWhyAndThenGoOn) {
  SqlClient client = On(1);
  client.Run("CREATE TABLE t AS SELECT 1 AS k");
  etcd.daemon().Kill();
  EXPECT_THAT(client.ErrorOf("SELECT * FROM t"), HasSubstr("No answer from etcd"));
  EXPECT_THAT(client.ErrorOf("INSERT INTO t VALUES (2)"), HasSubstr("No answer from etcd"));
  EXPECT_THAT(client.Text("SHOW HEALTH"), testing::StartsWith("red | No answer from etcd"));
  EXPECT_EQ(client.Text("SELECT 1"), "1");
  etcd.daemon().MustStart();
  EXPECT_TRUE(TurnsGreen(1));
  client.Run("INSERT INTO t VALUES (3)");
  EXPECT_THAT(client.Sorted("SELECT * FROM t"), ElementsAre("1", "3"));
}

TEST_F(Frontends, ImagesKeepEtcdSmallAndBringOthersUp) {
  SqlClient client = On(0);
  const auto replace_view = [&](int number, size_t bytes) {
    client.Run(
        fmt::format("CREATE OR REPLACE VIEW v AS SELECT {} + length('{}') AS n", number, std::string(bytes, 'x')));
  };
  cluster.frontend(2).process().Signal(SIGSTOP);
  for (int i = 0; i < 100; ++i) replace_view(i, 50'000);
  fe::EtcdClient keys(etcd.daemon().address().ToString(), "/trawl");
  size_t bytes = 0;
  for (const auto entries = keys.Transact({}, {fe::EtcdClient::Get{"a", "z"}}).entries; const auto& entry : entries[0])
    bytes += entry.value.size();
  EXPECT_LT(bytes, 500'000);

  replace_view(7, 3'000'000);  // more than one request to etcd may hold
  cluster.frontend(2).process().Signal(SIGCONT);
  cluster.AddFrontend();
  for (const size_t frontend : {1, 2, 3}) EXPECT_EQ(On(frontend).Text("SELECT n FROM v"), "3000007");
}

TEST(OneFrontend, MovesOntoEtcdWithOneSetting) {
  EtcdServer etcd;
  MiniCluster cluster({"127.0.0.1"});
  cluster.Connect().Run("CREATE TABLE t AS SELECT 1 AS k");
  EXPECT_THAT(cluster.Connect().Run("SHOW FRONTENDS"), ElementsAre(HasSubstr("LEADER")));
  Daemon& first = cluster.frontend();
  first.MustStart(etcd.frontend_flags());
  cluster.AddFrontend(etcd.frontend_flags());
  cluster.Connect(0, 1).Run("INSERT INTO t VALUES (2)");
  EXPECT_THAT(cluster.Connect().Sorted("SELECT k FROM t"), ElementsAre("1", "2"));

  EXPECT_THAT(first.RefusalOf({}), HasSubstr("is in etcd; set etcd_endpoints"));
  Flags elsewhere = etcd.frontend_flags();
  elsewhere.insert(elsewhere.end(), {"--etcd_prefix", "/mistyped"});
  EXPECT_THAT(first.RefusalOf(elsewhere), HasSubstr("is not in etcd"));
  MiniCluster other(std::vector<std::string>{});
  EXPECT_THAT(other.frontend().RefusalOf(etcd.frontend_flags()), HasSubstr("has another"));
  EXPECT_EQ(other.frontend().RefusalOf({}), "it started");
}

// Here the deposed one has heard nothing, so only etcd can stop it.
TEST(EtcdJournal, RefusesAnAppendOfAnEndedTerm) {
  EtcdServer server;
  fe::EtcdClient etcd(server.daemon().address().ToString(), "/fenced");
  fe::Election election(etcd, {{"127.0.0.1", 1}});
  fe::EtcdJournal journal(etcd, election);
  ASSERT_TRUE(journal.Create("image"));
  election.Start();
  std::vector<std::string> records;
  const auto collect = [&](std::string_view record, bool) { records.emplace_back(record); };
  journal.Replay(collect);
  journal.Append("first");
  const fe::Term term = journal.term();

  etcd.Transact({}, {fe::EtcdClient::Erase{fe::Election::kLeaderKey}});
  EXPECT_THAT([&] { journal.Append("fenced"); }, testing::ThrowsMessage<Error>(HasSubstr("Nothing was changed")));
  ASSERT_TRUE(Eventually([&] {
    journal.Replay(collect);
    return journal.term() > term;
  }));
  journal.Append("second");
  records.clear();
  fe::EtcdJournal(etcd, election).Replay(collect);
  EXPECT_THAT(records, ElementsAre("image", "first", "second"));
}

}  // namespace
}  // namespace trawl::test
