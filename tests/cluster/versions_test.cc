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
  void PoseAs(const Json& version, const std::vector<std::string>& unknown_words, const Proxy::Handler& dialect) {
    proxy.SetHandler([=](const ProxyRequest& request) -> MaybeReply {
      if (request.target == "/")
        return ProxyReply{200, Json{{"version", version}, {"tagline", "You Know, for Search"}}.dump()};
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
  }

  std::string PackedProfile() { return sql.Text(std::string("EXPLAIN ANALYZE ") + kScan); }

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
};

TEST_F(Versions, Elasticsearch6HasTypesAndBareTotals) {
  PoseAs({{"number", "6.8.23"}}, {"point_in_time", "/_pit", "fixed_interval", R"("fields":)"},
         [&](ProxyRequest request) -> MaybeReply {
           if (request.Has("/_resolve")) return ProxyReply{400, "{}"};
           request.body = Replaced(request.body, R"("interval")", R"("fixed_interval")");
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
  sql.Run("SET es_read_path = 'auto', enable_es_pushdown = true");
  sql.Run(CreateTableSql("inferred", proxy.url(), "dated"));
  EXPECT_THAT(sql.Text("EXPLAIN ANALYZE SELECT date(at), count(*) FROM inferred GROUP BY 1"),
              HasSubstr("path=aggregate"));
  sql.Run(fmt::format("CREATE CATALOG c PROPERTIES ('type' = 'es', 'hosts' = '{}')", proxy.url()));
  EXPECT_THAT(sql.Run("SHOW TABLES FROM c.default_db"), testing::IsSupersetOf({"evens", "numbers"}));
}

TEST_F(Versions, Elasticsearch7Oss) {
  PoseAs({{"number", "7.10.2"}, {"build_flavor", "oss"}}, {"point_in_time", "/_pit", R"("interval")"}, nullptr);
  CheckQueries();
}

TEST_F(Versions, OpenSearch1) {
  PoseAs({{"number", "1.3.20"}, {"distribution", "opensearch"}}, {"point_in_time", "/_pit"}, nullptr);
  CheckQueries();
}

TEST_F(Versions, Elasticsearch8HasItsOwnPointsInTime) {
  PoseAs({{"number", "8.17.0"}}, {"point_in_time", "allow_partial_pit_creation", "/doc/", R"("interval")"},
         [&](const ProxyRequest& request) { return SpeakPit(request); });
  CheckQueries();
  EXPECT_THAT(PackedProfile(), HasSubstr("path=packed"));
}

TEST_F(Versions, Elasticsearch9MayHaveNoSeqNo) {
  PoseAs({{"number", "9.4.0"}}, {"point_in_time", R"("from":)", R"("to":)", R"("include_lower")"},
         [&](const ProxyRequest& request) {
           const bool wants_seq_no = request.Has("_seq_no") || request.Has("seq_no_primary_term");
           return wants_seq_no ? MaybeReply({400, R"({"error":"this index has no sequence numbers"})"})
                               : SpeakPit(request);
         });
  CheckQueries();
  EXPECT_THAT(PackedProfile(), HasSubstr("path=source x"));
}

}  // namespace
}  // namespace trawl::test
