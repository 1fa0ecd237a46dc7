// Failures that a real server cannot be made to produce on demand. None may pass for a whole result.

#include <optional>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

class ServerFailures : public ProxiedCluster {
 protected:
  ServerFailures() { CreateTable(); }

  void AlterRepliesTo(const std::string& text, const std::function<void(es::Json&)>& change) {
    proxy.SetHandler([=, this](const ProxyRequest& request) {
      return request.Has(text) && request.method != "DELETE" ? MaybeReply(Altered(proxy, request, change))
                                                             : std::nullopt;
    });
  }

  void ExpectEveryWayToFail(const std::string& message) {
    for (const std::string& mode : ReadModes()) {
      sql.Run(mode);
      for (const char* query : {kScan, "SELECT count(*) FROM t", "SELECT n FROM t ORDER BY n LIMIT 1"}) {
        EXPECT_THAT(sql.ErrorOf(query), HasSubstr(message)) << mode << "; " << query;
      }
    }
    EXPECT_TRUE(ContextsGetReleased());
  }
};

TEST_F(ServerFailures, SearchThatTimedOut) {
  AlterRepliesTo("/_search?", [](es::Json& reply) { reply["timed_out"] = true; });
  ExpectEveryWayToFail("timed out");
}

TEST_F(ServerFailures, ShardThatFailed) {
  AlterRepliesTo("/_search?", [](es::Json& reply) {
    reply["_shards"].update(
        {{"failed", 1}, {"failures", {{{"reason", {{"type", "io_exception"}, {"reason", "disk on fire"}}}}}}});
  });
  ExpectEveryWayToFail("io_exception: disk on fire");
}

TEST_F(ServerFailures, ShardThatIsGone) {
  AlterRepliesTo("/_search?", [](es::Json& reply) {
    reply["_shards"] = {{"total", 0}, {"successful", 0}, {"failed", 0}};
  });
  ExpectEveryWayToFail("found no shard");
}

TEST_F(ServerFailures, ShardWithNoActiveCopy) {
  server.Call("PUT", "/unplaced?wait_for_active_shards=0",
              R"({"settings":{"index.routing.allocation.require._name":"nobody"}})");
  sql.Run(CreateTableSql("u (n INT)", server.url(), "numbers,unplaced"));
  EXPECT_THAT(sql.ErrorOf("SELECT count(*) FROM u"), HasSubstr("has no active copy"));
  server.Call("DELETE", "/unplaced");
}

TEST_F(ServerFailures, ScrollThatLosesAPageOrExpires) {
  sql.Run("SET es_read_path = 'source'");
  AlterRepliesTo("scroll_id", [](es::Json& reply) { reply["hits"]["hits"] = es::Json::array(); });
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("gave 4096 of"));
  proxy.SetHandler([](const ProxyRequest& request) {
    return request.Has("scroll_id") && request.method == "POST" ? MaybeReply({404, "{}"}) : std::nullopt;
  });
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("was lost"));
  EXPECT_TRUE(ContextsGetReleased());
}

TEST_F(ServerFailures, ReplyThatIsCutShort) {
  sql.Run("SET es_read_path = 'source'");
  proxy.SetHandler([&](const ProxyRequest& request) {
    return request.Has("scroll=60s") ? MaybeReply({200, proxy.Forward(request).body.substr(0, 5000)}) : std::nullopt;
  });
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("not strict JSON"));
  EXPECT_TRUE(ContextsGetReleased());
}

TEST_F(ServerFailures, OverloadIsWaitedOut) {
  std::atomic<int> searches = 0;
  proxy.SetHandler([&](const ProxyRequest& request) {
    return request.Has("/_search") && ++searches % 3 == 0 ? MaybeReply({429, "{}"}) : std::nullopt;
  });
  for (const std::string& mode : ReadModes()) {
    sql.Run(mode);
    EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  }
  EXPECT_TRUE(ContextsGetReleased());
  proxy.SetHandler(nullptr);
}

TEST_F(ServerFailures, OverloadThatNeverEndsFailsTheQuery) {
  proxy.SetHandler([](const ProxyRequest& request) {
    return request.Has("/_search") ? MaybeReply({503, "{}"}) : std::nullopt;
  });
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("503"));
  proxy.SetHandler(nullptr);
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
}

TEST_F(ServerFailures, SomethingElseAnswers) {
  proxy.SetHandler([](const ProxyRequest&) { return ProxyReply{200, "<html>Welcome</html>"}; });
  EXPECT_THAT(sql.ErrorOf(CreateTableSql("u", proxy.url(), "other")), HasSubstr("is not Elasticsearch or OpenSearch"));
}

}  // namespace
}  // namespace trawl::test
