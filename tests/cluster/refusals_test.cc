// Managed clusters refuse some requests. Every query must still work, by a slower way.

#include <algorithm>
#include <optional>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

using Rule = std::function<bool(const ProxyRequest&)>;

bool IsMonitoring(const ProxyRequest& request) {
  return request.target == "/" || request.Has("/_nodes") || request.Has("/_cluster");
}
bool IsShardList(const ProxyRequest& request) { return request.Has("/_search_shards"); }
bool IsSettings(const ProxyRequest& request) { return request.Has("/_settings"); }
bool IsScript(const ProxyRequest& request) { return request.Has("script"); }
bool IsScroll(const ProxyRequest& request) { return request.Has("scroll"); }
bool IsPointInTime(const ProxyRequest& request) { return request.Has("point_in_time") || request.Has("/_pit"); }
bool NamesIndex(const ProxyRequest& request) { return request.target.starts_with("/numbers"); }

class Refusals : public ProxiedCluster {
 protected:
  // Checks the filtered alias in every mode, and returns the profile of a scan that wants to be packed.
  std::string CheckRefusing(const std::vector<Rule>& rules) {
    Refuse([rules](const ProxyRequest& request) {
      return std::ranges::any_of(rules, [&](const Rule& rule) { return rule(request); });
    });
    CreateTable("evens");
    for (const std::string& mode : ReadModes()) {
      SCOPED_TRACE(mode);
      sql.Run(mode);
      EXPECT_EQ(sql.Text(kScan), "6000 | 36006000");
      EXPECT_EQ(sql.Text("SELECT parity, count(*) FROM t WHERE n > 11000 GROUP BY 1"), "even | 500");
      EXPECT_EQ(sql.Text("SELECT words FROM t WHERE n < 100 ORDER BY n DESC LIMIT 1"), "number 98");
    }
    EXPECT_TRUE(ContextsGetReleased());
    sql.Run("SET es_read_path = 'packed', enable_es_pushdown = false");
    return sql.Text(std::string("EXPLAIN ANALYZE ") + kScan);
  }
};

TEST_F(Refusals, VersionAndNodes) { EXPECT_THAT(CheckRefusing({IsMonitoring}), HasSubstr("path=packed")); }
TEST_F(Refusals, ShardList) { EXPECT_THAT(CheckRefusing({IsShardList}), HasSubstr("SHARD numbers[all]")); }
TEST_F(Refusals, Scripts) { EXPECT_THAT(CheckRefusing({IsScript}), HasSubstr("path=source x")); }
TEST_F(Refusals, PointsInTime) { EXPECT_THAT(CheckRefusing({IsPointInTime}), HasSubstr("path=source x")); }
TEST_F(Refusals, ScriptsAndScrolls) {
  EXPECT_THAT(CheckRefusing({IsScript, IsScroll}), HasSubstr("path=source (ranges)"));
}
TEST_F(Refusals, AllButTheAlias) {
  EXPECT_THAT(CheckRefusing({NamesIndex}), HasSubstr(R"({"term":{"_index":"numbers"}})"));
}

TEST_F(Refusals, Everything) {
  EXPECT_THAT(CheckRefusing({IsMonitoring, IsShardList, IsSettings, IsScript, IsScroll, IsPointInTime, NamesIndex}),
              HasSubstr("path=source (live ranges)"));
}

TEST_F(Refusals, ServerlessReadsAnIndexInAPointInTime) {
  Refuse([](const ProxyRequest& request) {
    return IsMonitoring(request) || IsShardList(request) || IsScroll(request) || IsScript(request);
  });
  CreateTable();
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  EXPECT_THAT(sql.Text(std::string("EXPLAIN ANALYZE ") + kScan), HasSubstr("path=source (ranges)"));
}

TEST_F(Refusals, ExpensiveQueries) {
  CreateTable();
  server.Call("PUT", "/_cluster/settings", R"({"transient":{"search.allow_expensive_queries":false}})");
  EXPECT_THAT(sql.Try("SELECT count(*) FROM t WHERE parity LIKE '%d' AND parity > 'a'").rows, ElementsAre("6000"));
  server.Call("PUT", "/_cluster/settings", R"({"transient":{"search.allow_expensive_queries":null}})");
}

TEST_F(Refusals, LiveReadFailsIfTheIndexChanges) {
  server.Create("changing", 1, "{}");
  server.Load("changing", 1, 10, [](int n) { return fmt::format(R"({{"n":{}}})", n); });
  proxy.SetHandler([&](const ProxyRequest& request) {
    if (request.Has(R"("sort":["_doc"])")) server.Load("changing", 1, 1, [](int) { return R"({"n":1})"; });
    return IsScroll(request) || IsPointInTime(request) ? MaybeReply(Forbidden()) : std::nullopt;
  });
  CreateTable("changing");
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("gave 9 of 10 documents: it changed during the read"));
}

TEST_F(Refusals, NewFieldIsSeenWithoutTheClusterState) {
  Refuse(IsMonitoring);
  server.Create("growing", 1, "{}");
  CreateTable("growing");
  server.Load("growing", 1, 1, [](int) { return R"({"fresh":7})"; });
  EXPECT_EQ(sql.Text("SELECT * FROM t"), "7");
}

}  // namespace
}  // namespace trawl::test
