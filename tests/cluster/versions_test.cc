// Servers that cannot be run here. The proxy speaks their dialects in front of the real one, and rejects what their
// documentation says that they would.

#include <optional>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

using es::Json;

std::string Replaced(const std::string& text, std::string_view from, std::string_view to) {
  return JoinWith(Split(text, from), to, std::identity());
}

class Versions : public ProxiedCluster {
 protected:
  // `dialect` gets the requests other than `GET /`.
  void PoseAs(const Json& version, const std::vector<std::string>& unknown_words, const Proxy::Handler& dialect,
              const std::string& tagline = "You Know, for Search") {
    proxy.SetHandler([=](const ProxyRequest& request) -> MaybeReply {
      if (request.target == "/") return ProxyReply{200, Json{{"version", version}, {"tagline", tagline}}.dump()};
      for (const std::string& word : unknown_words) {
        if (!request.Has(word)) continue;
        ADD_FAILURE() << version << " does not know " << word << " in " << request.target << " " << request.body;
        return ProxyReply{400, "{}"};
      }
      return dialect ? dialect(request) : std::nullopt;
    });
  }

  void CheckQueries() {
    server.Create("dated", 1, R"({"at":{"type":"date","format":"dd.MM.yyyy"},"note":{"type":"text"}})");
    server.Load("dated", 1, 1, [](int) { return R"({"at":"02.01.2024","note":"x"})"; });
    sql.Run(CreateTableSql("dated (at DATE, note STRING)", proxy.url(), "dated"));
    sql.Run(CreateTableSql("listed (at ARRAY<DATE>)", proxy.url(), "dated"));
    CreateTable("numbers", ", 'type' = 'doc'");
    for (const std::string& mode : ReadModes()) {
      SCOPED_TRACE(mode);
      sql.Run(mode);
      EXPECT_EQ(sql.Text(kScan), kScanAnswer);
      EXPECT_EQ(sql.Text("SELECT parity, max(n) FROM t WHERE parity != 'odd' AND n BETWEEN 5 AND 9 GROUP BY 1"),
                "even | 8");
      EXPECT_EQ(sql.Text("SELECT words FROM t ORDER BY n LIMIT 1"), "number 1");
      EXPECT_EQ(sql.Text("SELECT * FROM dated WHERE at > '2024-01-01'"), "2024-01-02 | x");
      EXPECT_EQ(sql.Text("SELECT * FROM listed"), R"(["2024-01-02"])");
    }
    EXPECT_TRUE(ContextsGetReleased());
    sql.Run(ReadModes()[0]);
    sql.Run(CreateTableSql("inferred", proxy.url(), "dated"));
    EXPECT_THAT(sql.Text("EXPLAIN ANALYZE SELECT date(at), count(*) FROM inferred GROUP BY 1"),
                HasSubstr("path=aggregate"));
    CheckVetting();
    sql.Run(ReadModes().back());
  }

  void CheckVetting() {
    Create("raised",
           R"({"properties":{"k":{"type":"keyword","ignore_above":3},"tags":{"type":"keyword","ignore_above":3}}})",
           {R"({"k":"a"})", R"({"k":"longer","tags":["a","longer"]})"});
    server.Call("PUT", "/raised/_mapping", R"({"properties":{"k":{"type":"keyword"},"tags":{"type":"keyword"}}})");
    sql.Run(CreateTableSql("raised (k STRING, tags ARRAY<STRING>)", proxy.url(), "raised"));
    ExpectInEveryMode("SELECT k, count(*) FROM raised WHERE k = 'longer' AND array_contains(tags, 'longer') GROUP BY k",
                      "longer | 1");
    EXPECT_THAT(
        sql.Text("EXPLAIN SELECT k FROM raised WHERE k = 'a' AND array_contains(tags, 'a')"),
        has_seq_no ? testing::Matcher<std::string>(Not(HasSubstr("LOCAL_PREDICATES"))) : HasSubstr("LOCAL_PREDICATES"));
  }

  void Create(const std::string& index, const std::string& mappings, const std::vector<std::string>& documents) const {
    server.Call("DELETE", fmt::format("/{}?ignore_unavailable=true", index));
    server.Call("PUT", "/" + index, fmt::format(R"({{"mappings":{}}})", mappings));
    server.Load(index, 1, static_cast<int>(documents.size()), [&](int number) { return documents[number - 1]; });
  }

  void ExpectInEveryMode(const std::string& query, const std::string& expected) {
    for (const std::string& mode : ReadModes()) {
      sql.Run(mode);
      EXPECT_EQ(sql.Text(query), expected) << mode;
    }
    sql.Run(ReadModes()[0]);
  }

  // An Elasticsearch on which `index` has these settings too, and this merge patch on its mapping.
  void PoseWithIndex(const char* version, const std::string& index, const Json& settings, const char* mapping_patch,
                     const Proxy::Handler& dialect = nullptr) {
    PoseAs({{"number", version}}, {"point_in_time"}, [=, this](const ProxyRequest& request) -> MaybeReply {
      if (!request.Has("/_mapping") && !request.Has("/_settings"))
        return dialect ? dialect(request) : SpeakPit(request);
      return Altered(proxy, request, [&](Json& reply) {
        if (request.Has("/_mapping")) return reply.at(index)["mappings"].merge_patch(Json::parse(mapping_patch));
        for (const auto& [key, value] : settings.items()) {
          if (request.Has(key) || key.starts_with("index.mapping.")) reply.at(index)["settings"][key] = value;
        }
      });
    });
  }

  std::string PackedProfile() {
    sql.Run("SET es_read_path = 'packed', enable_es_pushdown = false");
    return sql.Text(std::string("EXPLAIN ANALYZE ") + kScan);
  }

  // Elasticsearch's points in time, whose id changes, on top of OpenSearch's.
  MaybeReply SpeakPit(ProxyRequest request) const {
    const auto strip = [](const Json& id) { return id.get<std::string>().substr(id.get<std::string>().find(':') + 1); };
    if (request.method == "DELETE" && request.target == "/_pit") {
      return proxy.Forward(
          {"DELETE", "/_search/point_in_time", Json{{"pit_id", {strip(Json::parse(request.body).at("id"))}}}.dump()});
    }
    if (request.Has("/_pit?")) {
      request.target = Replaced(request.target, "/_pit?", "/_search/point_in_time?");
      return Altered(proxy, request, [](Json& reply) {
        reply = {{"id", "first:" + reply["pit_id"].get<std::string>()}};
      });
    }
    if (!request.Has(R"("pit":)")) return std::nullopt;
    EXPECT_THAT(request.target, testing::StartsWith("/_search?"));
    EXPECT_FALSE(request.Has("preference"));
    Json body = Json::parse(request.body);
    body["pit"]["id"] = strip(body["pit"]["id"]);
    request.body = body.dump();
    return Altered(proxy, request,
                   [](Json& reply) { reply["pit_id"] = "later:" + reply["pit_id"].get<std::string>(); });
  }

  bool has_seq_no = true;
};

TEST_F(Versions, Elasticsearch6HasTypesAndBareTotals) {
  PoseAs({{"number", "6.8.23"}}, {"point_in_time", "/_pit", "fixed_interval", R"("fields":)", "exclude_vectors"},
         [&](ProxyRequest request) -> MaybeReply {
           if (request.Has("/_resolve")) return ProxyReply{400, "{}"};
           request.body = Replaced(request.body, R"("interval":")", R"("fixed_interval":")");
           return Altered(proxy, request, [&](Json& reply) {
             if (request.Has("/_mapping")) {
               for (Json& index : reply)
                 index["mappings"] = {{"_default_", Json::object()}, {"doc", index["mappings"]}};
             } else if (reply.contains("hits")) {
               reply["hits"]["total"] = reply["hits"].contains("total") ? reply["hits"]["total"]["value"] : Json(-1);
               for (Json& hit : reply["hits"]["hits"]) hit["_type"] = "doc";
             }
           });
         });
  CheckQueries();
  CreateCatalog(proxy.url());
  EXPECT_THAT(sql.Run("SHOW TABLES FROM c.default_db"), testing::IsSupersetOf({"evens", "numbers"}));
}

TEST_F(Versions, Elasticsearch7Oss) {
  PoseAs({{"number", "7.10.2"}, {"build_flavor", "oss"}}, {"point_in_time", "/_pit", R"("interval":")"}, nullptr);
  CheckQueries();
}

TEST_F(Versions, OpenSearch1) {
  PoseAs({{"number", "1.3.20"}, {"distribution", "opensearch"}}, {"point_in_time", "/_pit"}, nullptr);
  CheckQueries();
}

TEST_F(Versions, Elasticsearch8HasItsOwnPointsInTime) {
  PoseAs({{"number", "8.17.0"}},
         {"point_in_time", "allow_partial_pit_creation", "/doc/", R"("interval":")", "exclude_vectors",
          "ignore_throttled"},
         [&](const ProxyRequest& request) { return SpeakPit(request); });
  CheckQueries();
  EXPECT_THAT(PackedProfile(), HasSubstr("path=packed"));
}

TEST_F(Versions, Elasticsearch7HasPointsInTimeFrom11) {
  PoseAs({{"number", "7.17.0"}}, {"point_in_time", R"("interval":")", "ignore_throttled"},
         [&](const ProxyRequest& request) { return SpeakPit(request); });
  CheckQueries();
  EXPECT_THAT(PackedProfile(), HasSubstr("path=packed"));
}

TEST_F(Versions, OpenSearchPosingAsElasticsearch) {
  PoseAs({{"number", "7.10.2"}}, {}, nullptr, "The OpenSearch Project: https://opensearch.org/");
  CheckQueries();
  EXPECT_THAT(PackedProfile(), HasSubstr("path=packed"));
}

TEST_F(Versions, Elasticsearch9MayHaveNoSeqNo) {
  has_seq_no = false;
  PoseAs({{"number", "9.4.0"}}, {"point_in_time", R"("from":)", R"("to":)", R"("include_lower")"},
         [&](const ProxyRequest& request) -> MaybeReply {
           if (request.Has(R"("_seq_no")")) return ProxyReply{400, R"({"error":"this index has no sequence numbers"})"};
           if (!request.Has("seq_no_primary_term")) return SpeakPit(request);
           return Altered(proxy, request, [](Json& reply) {
             for (Json& hit : reply["hits"]["hits"]) hit["_seq_no"] = -2;
           });
         });
  CheckQueries();
  EXPECT_THAT(PackedProfile(), HasSubstr("path=source x"));
}

TEST_F(Versions, IndexOfElasticsearch5HasSeveralTypesAndNoSeqNo) {
  Create("old", R"({"dynamic":false,"properties":{"a":{"type":"long"}}})", {R"({"a":1,"late":7})"});
  server.Call("PUT", "/old/_mapping", R"({"properties":{"late":{"type":"long"},"b":{"type":"long"}}})");
  server.Load("old", 2, 2, [](int) { return R"({"b":2})"; });
  PoseAs({{"number", "6.8.23"}}, {}, [&](ProxyRequest request) -> MaybeReply {
    request.body = Replaced(request.body, R"(["_seq_no"])", R"([{"no_seq_no":{"unmapped_type":"long"}}])");
    request.body = Replaced(request.body, R"("_seq_no")", R"("no_seq_no")");
    return Altered(proxy, request, [&](Json& reply) {
      const Json number = {{"type", "long"}};
      if (request.Has("/_mapping")) {
        reply["old"]["mappings"] = {{"first", {{"properties", {{"a", number}, {"late", number}}}}},
                                    {"second", {{"properties", {{"b", number}}}}}};
      }
      if (!reply.contains("hits")) return;
      for (Json& hit : reply["hits"]["hits"]) hit.erase("_seq_no");
    });
  });
  CreateTable("old");
  ExpectInEveryMode("SELECT sum(a), sum(b) FROM t WHERE late = 7 OR b = 2", "1 | 2");
}

TEST_F(Versions, MappingVersionSaysNothingOfAnIndexOlderThanItself) {
  Create("old", R"({"properties":{"k":{"type":"keyword","ignore_above":3}}})", {R"({"k":"a"})", R"({"k":"longer"})"});
  PoseWithIndex("6.8.23", "old", {{"index.version.created", "6040399"}},
                R"({"properties":{"k":{"ignore_above":null}}})");
  CreateTable("old");
  ExpectInEveryMode("SELECT count(*) FROM t WHERE k = 'longer'", "1");
}

TEST_F(Versions, IgnoreAboveMayHaveBeenASetting) {
  Create("unset", R"({"properties":{"k":{"type":"keyword","ignore_above":3}}})", {R"({"k":"a"})", R"({"k":"longer"})"});
  server.Call("PUT", "/unset/_settings", R"({"number_of_replicas":0})");
  PoseWithIndex("8.16.0", "unset", Json::object(), R"({"properties":{"k":{"ignore_above":null}}})");
  CreateTable("unset");
  ExpectInEveryMode("SELECT count(*) FROM t WHERE k = 'longer'", "1");
}

TEST_F(Versions, LogsdbHasDefaultsThatNothingShows) {
  Create("logs", R"({"dynamic":false,"properties":{"k":{"type":"keyword","ignore_above":8191},
                     "n":{"type":"long","ignore_malformed":true}}})",
         {R"({"k":"a","n":1})", fmt::format(R"({{"k":"{:x>9000}","n":"x","extra":5}})", "")});
  PoseWithIndex("9.0.0", "logs", {{"index.mode", "logsdb"}, {"index.version.created", "9009000"}},
                R"({"dynamic":null,"properties":{"k":{"ignore_above":null},"n":{"ignore_malformed":null}}})");
  sql.Run(CreateTableSql("t (k STRING, n INT, extra INT)", proxy.url(), "logs"));
  ExpectInEveryMode("SELECT count(k), count(n) FROM t", "2 | 1");
  ExpectInEveryMode("SELECT extra FROM t WHERE k LIKE 'x%'", "5");
}

TEST_F(Versions, FieldsPastTheLimitAreNotMapped) {
  Create("wide", R"({"dynamic":false,"properties":{"n":{"type":"long"}}})", {R"({"n":1,"extra":5})"});
  PoseWithIndex("8.13.0", "wide", {{"index.mapping.total_fields.ignore_dynamic_beyond_limit", "true"}},
                R"({"dynamic":null})");
  sql.Run(CreateTableSql("t (n INT, extra INT)", proxy.url(), "wide"));
  ExpectInEveryMode("SELECT n FROM t WHERE extra = 5", "1");
}

TEST_F(Versions, VectorsAreLeftOutOfSourceUnlessAskedFor) {
  Create("vectors", R"({"properties":{"v":{"type":"float"}}})", {R"({"v":[1.5,2.5]})"});
  PoseWithIndex("9.2.0", "vectors", Json::object(), R"({"properties":{"v":{"type":"dense_vector"}}})",
                [&](ProxyRequest request) -> MaybeReply {
                  const bool wants_them = request.Has(R"("exclude_vectors":false)");
                  request.body = Replaced(request.body, R"({"exclude_vectors":false})", "true");
                  return Altered(proxy, request, [&](Json& reply) {
                    if (wants_them || !reply.contains("hits")) return;
                    for (Json& hit : reply["hits"]["hits"]) hit["_source"] = Json::object();
                  });
                });
  CreateTable("vectors");
  ExpectInEveryMode("SELECT v FROM t", "[1.5,2.5]");
  ExpectInEveryMode("SELECT _source FROM t LIMIT 1", R"({"v":[1.5,2.5]})");
}

TEST_F(Versions, SourceMayBeDisabledByAMode) {
  for (const bool is_setting : {false, true}) {
    Create("bare", R"({"_source":{"enabled":false},"properties":{"n":{"type":"long"}}})", {R"({"n":1})"});
    PoseWithIndex("8.17.0", "bare", is_setting ? Json{{"index.mapping.source.mode", "DISABLED"}} : Json::object(),
                  is_setting ? R"({"_source":null})" : R"({"_source":{"enabled":null,"mode":"disabled"}})");
    CreateTable("bare");
    ExpectInEveryMode("SELECT n FROM t LIMIT 1", "1");
  }
}

TEST_F(Versions, CompositeRuntimeFieldsAndPassthroughObjects) {
  Create("shapes", R"({"properties":{"attributes":{"properties":{"id":{"type":"long"}}}}})",
         {R"({"attributes":{"id":7}})"});
  PoseWithIndex("8.17.0", "shapes", Json::object(),
                R"({"runtime":{"c":{"type":"composite","fields":{"a":{"type":"long"}}}},
                    "properties":{"attributes":{"type":"passthrough","priority":10}}})",
                [&](const ProxyRequest& request) -> MaybeReply {
                  if (!request.Has(R"("fields":[{"field":"c.a"}])")) return SpeakPit(request);
                  return Altered(proxy, request, [](Json& reply) { reply["hits"]["hits"][0]["fields"]["c.a"] = {3}; });
                });
  CreateTable("shapes");
  ExpectInEveryMode("SELECT * FROM t WHERE id = 7", "7 | 3");
}

TEST_F(Versions, FrozenIndexIsSearchedOnlyOnRequest) {
  for (const char* index : {"tier-cold", "tier-warm"}) Create(index, "{}", {R"({"n":1})"});
  PoseWithIndex("7.17.0", "tier-cold", {{"index.frozen", "true"}}, "{}", [&](ProxyRequest request) -> MaybeReply {
    const bool sees_frozen = request.Has("ignore_throttled=false");
    EXPECT_FALSE(sees_frozen && (request.Has(R"("pit":)") || request.method == "DELETE"));
    if (sees_frozen || (!request.Has("/_search?") && !request.Has("/_pit?"))) {
      request.target = Replaced(Replaced(request.target, "&ignore_throttled=false", ""), "ignore_throttled=false&", "");
    } else if (request.target.starts_with("/tier-cold")) {
      return ProxyReply{200, R"({"_shards":{"total":0},"hits":{"total":0,"hits":[]}})"};
    } else if (request.target.starts_with("/tier-")) {
      request.target = "/tier-warm" + request.target.substr(request.target.find("/_"));
    }
    const MaybeReply reply = SpeakPit(request);
    return reply ? *reply : proxy.Forward(request);
  });
  CreateTable("tier-*");
  ExpectInEveryMode("SELECT count(*), sum(n) FROM t WHERE n = 1", "2 | 2");
  EXPECT_TRUE(ContextsGetReleased());
}

TEST_F(Versions, OpenSearch2MayLoseBucketsWhenItStopsEarly) {
  Create("one-more", "{}", {R"({"n":1})"});
  PoseAs({{"number", "2.11.0"}, {"distribution", "opensearch"}}, {}, [&](const ProxyRequest& request) -> MaybeReply {
    if (!request.Has(R"("indices":{"terms")")) return std::nullopt;
    return Altered(proxy, request, [](Json& reply) {
      if (reply.value("terminated_early", false)) reply["aggregations"]["indices"]["buckets"] = Json::array();
    });
  });
  CreateTable("numbers,one-more");
  EXPECT_EQ(sql.Text("SELECT count(*) FROM t WHERE n > 0"), "12001");
}

TEST_F(Versions, OlderServersTakeOnlyWholeSecondsBefore1970) {
  Create("early", R"({"properties":{"at":{"type":"date"}}})",
         {R"({"at":"1960-01-01T00:00:00.000Z"})", R"({"at":"1960-01-01T00:00:00.001Z"})"});
  PoseAs({{"number", "7.10.2"}}, {"-315619199999"}, nullptr);
  CreateTable("early");
  for (const std::string comparison : {">", "<=", "=", "!="})
    ExpectInEveryMode("SELECT count(*) FROM t WHERE at " + comparison + " '1960-01-01'", "1");
}

TEST_F(Versions, InferenceAsksInAWayThatStopsEarly) {
  PoseAs({{"number", "7.8.0"}}, {}, nullptr);
  sql.Run(CreateTableSql("t", proxy.url(), "numbers"));
  const std::vector<ProxyRequest> counts = RequestsWith("value_count");
  ASSERT_EQ(counts.size(), 1);
  EXPECT_THAT(counts[0].body, AllOf(HasSubstr("terminate_after"), Not(HasSubstr(R"("size":0)"))));
}

}  // namespace
}  // namespace trawl::test
