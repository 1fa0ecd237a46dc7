// A read that loses its node or its context, that stands still, or that would scan too much.

#include <mysql.h>

#include <mutex>
#include <set>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

const ProxyReply kContextMissing = {
    404, R"({"error":{"type":"search_context_missing_exception","reason":"No search context"}})"};

// Enough text that rows have left the frontend before the scan is far along.
constexpr const char* kWideScan = "SELECT n, repeat(words, 300) FROM t";

class Failover : public ProxiedCluster {
 protected:
  Failover() { server.Call("PUT", "/numbers/_settings", R"({"max_result_window":200})"); }
  ~Failover() override { server.Call("PUT", "/numbers/_settings", R"({"max_result_window":null})"); }

  // Gives `reply` to the `nth` request that has the text.
  void FailOnce(
      const std::string& text, int nth, const ProxyReply& reply, const std::function<void()>& before = [] {}) {
    proxy.SetHandler([=, seen = std::make_shared<std::atomic<int>>()](const ProxyRequest& request) -> MaybeReply {
      if (!request.Has(text) || request.method == "DELETE" || ++*seen != nth) return std::nullopt;
      before();
      return reply;
    });
  }

  // So that the index is read in ranges under a point in time.
  void RefuseScrolls() {
    Refuse([](const ProxyRequest& request) { return request.Has("scroll="); });
    sql.Run("SELECT max(words) FROM t");
    proxy.SetHandler(nullptr);
  }

  static size_t Distinct(const Rows& rows) { return std::set(rows.begin(), rows.end()).size(); }
};

TEST_F(Failover, AQueryThatHasSentNoRowStartsAgain) {
  CreateTable();
  sql.Run("SET es_read_path = 'source'");
  const ProxyReply node_left = {500, R"({"error":{"type":"node_disconnected_exception","reason":"gone"}})"};
  for (const ProxyReply& reply : {kContextMissing, node_left, ProxyReply{503, "{}"}}) {
    FailOnce("scroll_id", 5, reply);
    EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  }
  FailOnce("scroll_id", 50, kContextMissing);
  EXPECT_THAT(sql.ErrorOf(kWideScan), HasSubstr("was lost"));
}

TEST_F(Failover, AnIndexThatIsMadeAgainIsNotReadByItsOldShards) {
  const auto make = [&](int shards) {
    server.Create("replaced", shards, R"({"n":{"type":"long"},"words":{"type":"text"}})");
    server.Load("replaced", 1, kDocuments, Document);
  };
  // The next query is planned for one shard, and finds four.
  const auto replace_under_query = [&](const std::string& target) {
    proxy.SetHandler(nullptr);
    make(1);
    server.Call("PUT", "/replaced/_alias/replaced-alias");
    CreateTable(target);
    sql.Run(kScan);
    proxy.SetHandler([&, once = std::make_shared<std::once_flag>()](const ProxyRequest& request) {
      if (request.Has("/replaced/_search") && request.Has("preference=_shards")) std::call_once(*once, make, 4);
      return std::nullopt;
    });
  };
  for (const char* path : {"cache", "packed", "source"}) {
    sql.Run(fmt::format("SET enable_es_cache = true, es_read_path = '{}'", path));
    replace_under_query("replaced");
    EXPECT_EQ(sql.Text(kScan), kScanAnswer) << path;
  }
  replace_under_query("replaced");
  EXPECT_THAT(sql.ErrorOf(kWideScan), HasSubstr("'replaced' was deleted and made again"));
  replace_under_query("replaced-alias");
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("'replaced-alias' doesn't exist"));
  replace_under_query("replaced");
  sql.Run("CREATE TABLE copied PROPERTIES ('replication_num' = '1') AS SELECT n FROM t");
  EXPECT_EQ(sql.Text("SELECT count(*), sum(n) FROM copied"), kScanAnswer);
  proxy.SetHandler(nullptr);
}

TEST_F(Failover, RangesGoOnUnderANewPointInTimeIfItHasTheSameDocuments) {
  CreateTable();
  RefuseScrolls();
  FailOnce(R"("pit")", 60, kContextMissing);
  const Rows rows = sql.Run(kWideScan);
  EXPECT_EQ(rows.size(), kDocuments);
  EXPECT_EQ(Distinct(rows), kDocuments);

  // One document of each shard, at least, is written again as it was.
  FailOnce(R"("pit")", 60, kContextMissing, [&] { server.Load("numbers", 1, 20, Document); });
  EXPECT_THAT(sql.ErrorOf(kWideScan), HasSubstr("search_context_missing"));
  EXPECT_TRUE(ContextsGetReleased());
}

TEST_F(Failover, AServerThatHangsOrStaysUnavailableIsGivenUpOn) {
  CreateTable("numbers", ", 'http_timeout_ms' = '300'");
  proxy.SetHandler([](const ProxyRequest& request) {
    if (request.Has("/_search")) std::this_thread::sleep_for(std::chrono::milliseconds(600));
    return std::nullopt;
  });
  EXPECT_THAT(sql.ErrorOf("SELECT count(*) FROM t"), HasSubstr("timed out"));
  proxy.SetHandler([](const ProxyRequest& request) {
    return request.Has("/_search") ? MaybeReply({429, "{}"}) : std::nullopt;
  });
  EXPECT_THAT(sql.ErrorOf("SELECT count(*) FROM t"), HasSubstr("HTTP 429"));
}

TEST_F(Failover, AClientThatPausesPastTheKeepAliveGetsEveryRow) {
  CreateTable("numbers", ", 'keep_alive_seconds' = '2'");
  for (const bool scrolls : {true, false}) {
    if (!scrolls) RefuseScrolls();
    ASSERT_EQ(mysql_query(sql.handle(), "SELECT n, repeat(words, 1000) FROM t"), 0);
    std::this_thread::sleep_for(std::chrono::seconds(5));
    EXPECT_GT(server.OpenContexts(), 0);
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_use_result(sql.handle()),
                                                                          mysql_free_result);
    Rows numbers;
    while (MYSQL_ROW row = mysql_fetch_row(result.get())) numbers.emplace_back(row[0]);
    EXPECT_EQ(numbers.size(), kDocuments) << mysql_error(sql.handle());
    EXPECT_EQ(Distinct(numbers), kDocuments);
    EXPECT_EQ(RequestsWith("point_in_time?").size(), scrolls ? 0 : 4);  // for two shards, and two queries
  }
}

using ScanCap = ProxiedCluster;

TEST_F(ScanCap, HoldsForTheWholeQueryAndASessionCanOnlyLowerIt) {
  CreateTable();
  cluster.frontend().MustStart({"--es_max_scanned_documents", "7000"});
  sql = cluster.Connect();
  for (const char* lifted : {"0", "1000000"}) {
    sql.Run(fmt::format("SET es_max_scanned_documents = {}", lifted));
    EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("would scan 12000 documents, and es_max_scanned_documents is 7000"));
  }
  const std::string evens = "SELECT n FROM t WHERE parity = 'even'";
  EXPECT_EQ(sql.Run(evens).size(), 6000);
  EXPECT_EQ(sql.Run("SELECT * FROM t LIMIT 5").size(), 5);
  EXPECT_THAT(sql.ErrorOf(evens + " UNION ALL SELECT n FROM t WHERE parity = 'odd'"), HasSubstr("1104"));
  EXPECT_THAT(sql.ErrorOf("CREATE TABLE copy AS SELECT n FROM t"), HasSubstr("1104"));
  EXPECT_EQ(sql.ErrorOf("EXPLAIN SELECT n FROM t"), "no error");
  sql.Run("SET es_max_scanned_documents = 100");
  EXPECT_THAT(sql.ErrorOf(evens), HasSubstr("is 100"));
  sql.Run("SET es_max_scanned_documents = 0, enable_es_pushdown = false");
  EXPECT_THAT(sql.ErrorOf(evens), HasSubstr("1104"));
}

}  // namespace
}  // namespace trawl::test
