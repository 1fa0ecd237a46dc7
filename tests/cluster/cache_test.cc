// The column cache is never stale, and keeps users apart.
#include <atomic>
#include <future>
#include <regex>
#include <thread>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

class Cache : public ProxiedCluster {
 protected:
  static constexpr const char* kQuery = "SELECT count(*), sum(n), sum(n * length(k)), max(k) FROM t";
  static constexpr const char* kProperties = R"({"n":{"type":"long"},"k":{"type":"keyword"}})";

  explicit Cache(const std::vector<std::string>& backend_flags = {}) : ProxiedCluster(backend_flags) {
    sql.Run("SET enable_es_cache = true, es_read_path = 'cache'");
    plain.Run("SET enable_es_cache = false");
  }

  static std::function<std::string(int)> With(const std::string& k) {
    return [k](int n) { return fmt::format(R"({{"n":{},"k":"{}"}})", n, k); };
  }

  void CreateIndex(const std::string& index, int documents, int shards = 1) {
    server.Create(index, shards, kProperties);
    server.Load(index, 1, documents, With("a"));
    CreateTable(index);
  }

  // Of all backends.
  int Counter(const std::string& name, const std::string& query = kQuery) {
    const std::string profile = sql.Text("EXPLAIN ANALYZE " + query);
    const std::regex pattern(name + "=([0-9]+)");
    int total = 0;
    for (std::sregex_iterator match(profile.begin(), profile.end(), pattern), end; match != end; ++match)
      total += std::stoi((*match)[1]);
    return total;
  }

  void ExpectFresh(const std::string& query = kQuery) {
    const Rows cached = sql.Sorted(query);
    EXPECT_EQ(cached, plain.Sorted(query));
  }

  bool IsCached(const std::string& query = kQuery) {
    return sql.Text("EXPLAIN " + query).find("READ_PATH: cache") != std::string::npos;
  }

  SqlClient plain = cluster.Connect();
};

TEST_F(Cache, IsFilledOnTheSecondUseAndServesOtherQueries) {
  CreateIndex("used", 60'000);
  sql.Run("SET es_read_path = 'auto'");
  const std::string query = "SELECT sum(n % 7), max(concat(k, n)) FROM t";
  EXPECT_FALSE(IsCached(query));
  EXPECT_EQ(Counter("cache_fetches", query), 0);
  EXPECT_EQ(Counter("cache_fetches", query), 15);
  EXPECT_EQ(Counter("cache_hits", "SELECT k, count(*) FROM t WHERE n % 2 = 0 GROUP BY k"), 15);
  EXPECT_EQ(sql.Text("SELECT column_name, blocks, documents, bytes < 3 * documents FROM "
                     "information_schema.column_cache WHERE index_name = 'used' ORDER BY 1"),
            "k | 15 | 60000 | 1\nn | 15 | 60000 | 1");
  for (const char* quicker_there :
       {"SELECT k FROM t WHERE n = 5", "SELECT count(*) FROM t WHERE n > 5", "SELECT k FROM t ORDER BY n LIMIT 3"})
    EXPECT_FALSE(IsCached(quicker_there));
  EXPECT_TRUE(ContextsGetReleased());
}

TEST_F(Cache, FetchesOnlyTheBlocksThatHaveChanged) {
  CreateIndex("changing", 40'000);
  ExpectFresh();
  EXPECT_EQ(Counter("cache_fetches"), 0);
  server.Load("changing", 40'001, 40'010, With("appended"));
  EXPECT_EQ(Counter("cache_fetches"), 1);
  EXPECT_THAT(RequestsWith("scripted_metric").back().body, HasSubstr(R"("gte":40000,)"));
  ExpectFresh();
  server.Load("changing", 7, 7, With("updated"));
  EXPECT_EQ(Counter("cache_fetches"), 2);
  server.Call("DELETE", "/changing/_doc/20000?refresh");
  EXPECT_EQ(Counter("cache_fetches"), 1);
  server.Call("POST", "/changing/_forcemerge?max_num_segments=1");
  server.Call("POST", "/changing/_refresh");
  EXPECT_EQ(Counter("cache_fetches"), 0);
  ExpectFresh();
  EXPECT_EQ(sql.Text("SELECT sum(documents) FROM information_schema.column_cache WHERE column_name = 'k'"), "40009");
}

TEST_F(Cache, OnlyCountsTheSettledBlocksOfALiveShard) {
  CreateIndex("appended", 20'000);
  int last = 20'000;
  ASSERT_TRUE(Eventually([&] {
    ++last;
    server.Load("appended", last, last, With("b"));
    sql.Run(kQuery);
    return !RequestsWith(R"("lt":16384)").empty() && last > 20'002;
  }));
  proxy.TakeRequests();
  ExpectFresh();
  const std::vector<ProxyRequest> censuses = RequestsWith("histogram");
  ASSERT_EQ(censuses.size(), 1);
  EXPECT_THAT(censuses[0].body, HasSubstr(R"("gte":16384)"));
  server.Load("appended", 5, 5, With("updated"));
  ExpectFresh();
}

TEST_F(Cache, EachQuerySeesOneMomentUnderConcurrentWrites) {
  CreateIndex("busy", 30'000, 2);
  std::atomic<int> rounds = 0;
  {
    const std::jthread writer([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++rounds) {
        const int first = rounds * 7001 % 29'000 + 1;
        server.Load("busy", first, first + (rounds % 3 == 0 ? 900 : 2), With(std::string(rounds % 5 + 1, 'x')));
        server.Load("busy", 40'000 + rounds * 2, 40'001 + rounds * 2, With("new"));
        server.Call("DELETE", fmt::format("/busy/_doc/{}", 40'000 + rounds * 2));
        if (rounds % 10 == 9) server.Call("POST", "/busy/_forcemerge?max_num_segments=1");
      }
    });
    const auto read = [&] {
      SqlClient client = cluster.Connect();
      client.Run("SET enable_es_cache = true, es_read_path = 'cache'");
      while (rounds < 40) {
        const int done = rounds;
        ASSERT_EQ(client.Text(fmt::format("SELECT count(*) = count(DISTINCT n), count_if(n <= 30000), count_if(k = "
                                          "'new' AND n % 2 = 1) >= {} FROM t",
                                          done)),
                  "1 | 30000 | 1");
      }
    };
    const std::jthread other(read);
    read();
  }
  server.Call("POST", "/busy/_refresh");
  ExpectFresh();
}

TEST_F(Cache, AWriteBetweenTheCensusAndTheFetchIsSeenOnceOrNotAtAll) {
  for (const int documents : {100, 30'000}) {  // the second needs a point in time
    CreateIndex("raced", documents);
    std::atomic<int> writes = 0;
    proxy.SetHandler([&](const ProxyRequest& request) {
      if (request.Has("scripted_metric") && ++writes < 5) server.Load("raced", writes, writes, With("a"));
      return std::nullopt;
    });
    ExpectFresh();
    proxy.SetHandler(nullptr);
    EXPECT_GT(writes, 0);
  }
}

TEST_F(Cache, WakesAnIdleShard) {
  CreateIndex("idle", 100);
  server.Call("PUT", "/idle/_settings", R"({"refresh_interval":null,"search.idle.after":"1ms"})");
  ExpectFresh();
  server.Call("PUT", "/idle/_doc/101", With("late")(101));
  std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  EXPECT_EQ(sql.Text("SELECT max(k), count(n) FROM t"), "late | 101");
}

TEST_F(Cache, TellsAnIndexFromANewOneOfTheSameNameAndNumbers) {
  CreateIndex("remade", 100);
  ExpectFresh();
  server.Create("remade", 1, kProperties);
  server.Load("remade", 1, 100, With("other"));
  ExpectFresh();
}

// After a crash, other documents may have the same numbers, under the same allocation id.
TEST_F(Cache, DropsAShardWhoseTermHasChanged) {
  CreateIndex("crashed", 100);
  ExpectFresh();
  proxy.SetHandler([&](const ProxyRequest& request) -> MaybeReply {
    if (!request.Has("seq_no_primary_term")) return std::nullopt;
    return Altered(proxy, request, [](es::Json& body) { body["hits"]["hits"][0]["_primary_term"] = 9; });
  });
  EXPECT_EQ(Counter("cache_fetches"), 1);
  EXPECT_EQ(Counter("cache_fetches"), 0);
  proxy.SetHandler(nullptr);
}

TEST_F(Cache, KeepsTogetherTheColumnsOfDocumentsThatShareANumber) {
  server.Create("unshrunk", 4, kProperties);
  server.Load("unshrunk", 1, 2000, [](int n) { return With(std::to_string(n))(n); });
  server.Call("PUT", "/unshrunk/_settings", R"({"blocks.write":true})");
  server.DropAll("shrunk");
  server.Call("POST", "/unshrunk/_shrink/shrunk?wait_for_active_shards=1",
              R"({"settings":{"index.number_of_shards":1,"index.number_of_replicas":0,"index.blocks.write":null}})");
  CreateTable("shrunk");
  ExpectFresh("SELECT sum(n) FROM t");
  server.Call("POST", "/shrunk/_forcemerge?max_num_segments=1");
  server.Call("POST", "/shrunk/_refresh");
  ExpectFresh("SELECT max(k) FROM t");
  EXPECT_EQ(sql.Text("SELECT count(*) FROM information_schema.column_cache WHERE index_name = 'shrunk'"), "1");
  EXPECT_EQ(sql.Text("SELECT count(*) FROM t WHERE k = concat(n)"), "2000");
  EXPECT_EQ(Counter("cache_hits"), 1);
}

TEST_F(Cache, FollowsAnAliasAndItsFilter) {
  CreateIndex("pointed-1", 100);
  server.Create("pointed-2", 1, kProperties);
  server.Load("pointed-2", 1, 100, With("two"));
  const auto point = [&](const char* index, const char* filter) {
    server.Call(
        "POST", "/_aliases",
        fmt::format(
            R"({{"actions":[{{"remove":{{"index":"pointed-*","alias":"pointer"}}}},{{"add":{{"index":"{}","alias":"pointer","filter":{}}}}}]}})",
            index, filter));
  };
  server.Call("PUT", "/pointed-1/_alias/pointer");
  CreateTable("pointer");
  // These two have the same count and the same sum of _seq_no.
  for (const char* filter : {R"({"terms":{"n":[1,4]}})", R"({"terms":{"n":[2,3]}})"}) {
    for (const char* index : {"pointed-1", "pointed-2"}) {
      point(index, filter);
      EXPECT_TRUE(IsCached());
      ExpectFresh("SELECT n, k FROM t");
    }
  }
  server.Call("PUT", "/pointed-1/_mapping", R"({"properties":{"at":{"type":"date"}}})");
  for (const char* unsteady :
       {R"({"bool":{"must_not":{"range":{"at":{"gte":"now-1h"}}}}})", R"({"script":{"script":"true"}})"}) {
    point("pointed-1", unsteady);
    EXPECT_FALSE(IsCached());
  }
}

TEST_F(Cache, LeavesAloneWhatChangesWithNoWrite) {
  CreateIndex("computed", 100);
  int window = 5000;
  for (const char* patch :
       {R"({"properties":{"n":{"doc_values":{"updatable":true}}}})", R"({"runtime":{"n":{"type":"long"}}})"}) {
    proxy.SetHandler([&](const ProxyRequest& request) -> MaybeReply {
      if (!request.Has("/_mapping")) return std::nullopt;
      return Altered(proxy, request,
                     [&](es::Json& body) { body["computed"]["mappings"].merge_patch(es::Json::parse(patch)); });
    });
    // A new cluster state, so that the mapping is fetched again.
    server.Call("PUT", "/computed/_settings", fmt::format(R"({{"max_result_window":{}}})", ++window));
    EXPECT_FALSE(IsCached()) << patch;
    proxy.SetHandler(nullptr);
  }
  EXPECT_FALSE(IsCached("SELECT k FROM t WHERE match(k) against ('a')"));
}

TEST_F(Cache, KeepsUsersApartAndFollowsTheirGrants) {
  CreateIndex("granted", 100);
  enum class Grant : uint8_t { kOwnDocuments, kOtherDocuments, kEverything, kMaskedField, kHiddenField };
  std::atomic<Grant> grant = Grant::kOwnDocuments;
  proxy.SetHandler([&](const ProxyRequest& request) -> MaybeReply {
    if (request.Has("/_mapping") && grant == Grant::kHiddenField)
      return Altered(proxy, request, [](es::Json& body) { body["granted"]["mappings"]["properties"].erase("k"); });
    if (grant == Grant::kMaskedField && request.Has("/_search?")) {
      const ProxyReply reply = proxy.Forward(request);
      return request.Has("scripted_metric")
                 ? Forbidden()
                 : ProxyReply{reply.status, JoinWith(Split(reply.body, R"("k":"a")"), R"("k":"*")", std::identity())};
    }
    if (grant == Grant::kEverything) return std::nullopt;
    if (grant == Grant::kOtherDocuments) return Restricted(request, R"({"terms":{"n":[8,9]}})");
    const bool is_first = request.headers.at("authorization") == "ApiKey first";
    return Restricted(request, is_first ? R"({"terms":{"n":[1,4]}})" : R"({"terms":{"n":[2,3]}})");
  });
  sql.Run("DROP TABLE t");
  for (const char* user : {"first", "second"})
    sql.Run(CreateTableSql(fmt::format("{} (n BIGINT, k STRING)", user), proxy.url(), "granted",
                           fmt::format(", 'api_key' = '{}'", user)));
  EXPECT_THAT(sql.Sorted("SELECT n, k FROM first"), ElementsAre("1 | a", "4 | a"));
  EXPECT_THAT(sql.Sorted("SELECT n, k FROM second"), ElementsAre("2 | a", "3 | a"));
  grant = Grant::kOtherDocuments;
  EXPECT_THAT(sql.Sorted("SELECT n, k FROM first"), ElementsAre("8 | a", "9 | a"));
  EXPECT_TRUE(IsCached("SELECT k FROM first"));
  for (const auto& [masking, value] : {std::pair(Grant::kEverything, "a"), {Grant::kMaskedField, "*"}}) {
    grant = masking;
    EXPECT_EQ(sql.Text("SELECT DISTINCT k FROM first"), value);
  }
  grant = Grant::kHiddenField;
  EXPECT_FALSE(IsCached("SELECT k FROM first"));
  EXPECT_THAT(sql.Sorted("SELECT n, k FROM first"), ElementsAre("1 | NULL", "4 | NULL"));
  proxy.SetHandler(nullptr);
}

TEST_F(Cache, AValueThatDoesNotFitMattersOnlyToQueriesThatReadIt) {
  CreateIndex("misfit", 200);
  sql.Run(CreateTableSql("narrow (n TINYINT, k STRING)", proxy.url(), "misfit"));
  server.Load("misfit", 128, 200, With("large"));
  ExpectFresh();
  EXPECT_EQ(sql.Text("SELECT sum(n) FROM narrow WHERE k = 'a'"), "8128");
  EXPECT_THAT(sql.ErrorOf("SELECT sum(n) FROM narrow"), HasSubstr("cannot hold the value '128' in document '128'"));
}

TEST_F(Cache, QueriesThatWantTheSameBlocksShareOneFetch) {
  CreateIndex("wanted", 30'000);
  proxy.SetHandler([](const ProxyRequest& request) {
    if (request.Has("scripted_metric")) std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return std::nullopt;
  });
  const auto profile = [&] {
    SqlClient client = cluster.Connect();
    client.Run("SET enable_es_cache = true, es_read_path = 'cache'");
    return client.Text(std::string("EXPLAIN ANALYZE ") + kQuery);
  };
  std::future<std::string> other = std::async(std::launch::async, profile);
  const std::string own = profile();
  EXPECT_EQ(Split(own + other.get(), "cache_fetches=8").size(), 2);
  proxy.SetHandler(nullptr);
}

TEST_F(Cache, GivesWayWhereTheServerRefuses) {
  CreateIndex("refusing", 30'000);
  for (const char* refused : {"histogram", "point_in_time", "scripted_metric"}) {
    Refuse([refused](const ProxyRequest& request) { return request.Has(refused); });
    ExpectFresh();
    proxy.SetHandler(nullptr);
  }
  EXPECT_EQ(Counter("cache_hits"), 8);
}

TEST_F(Cache, VetsNoKeywordForATestThatCannotBePushed) {
  server.Create("doubted", 1, R"({"k":{"type":"keyword"}})");
  server.Load("doubted", 1, 10, [](int n) { return fmt::format(R"({{"k":"{}"}})", n); });
  server.Call("PUT", "/doubted/_mapping", R"({"properties":{"later":{"type":"long"}}})");
  CreateTable("doubted");
  EXPECT_EQ(sql.Text("SELECT count(*) FROM t WHERE length(k) = 1"), "9");
  EXPECT_TRUE(RequestsWith(R"("recent")").empty());
  EXPECT_EQ(sql.Text("SELECT count(*) FROM t WHERE k > '8'"), "1");
  EXPECT_FALSE(RequestsWith(R"("recent")").empty());
}

class SmallCache : public Cache {
 protected:
  SmallCache() : Cache({"--column_cache_megabytes", "1"}) {}
};

TEST_F(SmallCache, KeepsToItsBudget) {
  server.Create("oversized", 1, kProperties);
  server.Load("oversized", 1, 60'000, [](int n) { return With(fmt::format("{:x>40}", n))(n); });
  CreateTable("oversized");
  for (int round = 0; round < 3; ++round) ExpectFresh();
  EXPECT_EQ(sql.Text("SELECT sum(bytes) BETWEEN 500000 AND 1048576 FROM information_schema.column_cache"), "1");
  sql.Run("SET es_read_path = 'auto'");
  for (int round = 0; round < 3; ++round) EXPECT_EQ(Counter("cache_fetches"), 0);
}

}  // namespace
}  // namespace trawl::test
