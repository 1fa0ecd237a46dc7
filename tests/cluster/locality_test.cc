#include <algorithm>
#include <map>
#include <optional>
#include <regex>

#include "tests/cluster/fixture.h"
#include "tests/support/search_pair.h"

namespace trawl::test {
namespace {

struct Reading {
  std::string backend;  // host:port
  std::string backend_host;
  std::string node_host;
  bool operator==(const Reading&) const = default;
};

// By shard.
std::map<std::string, Reading> Readings(SqlClient& sql, const std::string& query) {
  const std::string plan = sql.Text("EXPLAIN " + query);
  const std::regex line(R"(SHARD \w+\[(\d+)\] -> backend \d+ \((([\d.]+):\d+)\), from http://([\d.]+))");
  std::map<std::string, Reading> readings;
  for (std::sregex_iterator match(plan.begin(), plan.end(), line), end; match != end; ++match) {
    readings[(*match)[1]] = {(*match)[2], (*match)[3], (*match)[4]};
  }
  return readings;
}

TEST(Locality, ShardsAreReadBesideTheirCopies) {
  const SearchPair pair;
  const SearchServer server(SearchPair::Url(0));
  server.Create("spread", 8, "{}");
  server.Call("GET", "/_cluster/health?wait_for_status=green&wait_for_no_relocating_shards=true");
  server.Load("spread", 1, 100, [](int n) { return fmt::format(R"({{"n":{}}})", n); });
  MiniCluster cluster({"127.0.0.1", "127.0.0.2", "127.0.0.3", "127.0.0.3"});
  SqlClient sql = cluster.Connect();
  sql.Run(CreateTableSql("t", server.url(), "spread"));
  const std::string query = "SELECT sum(n) FROM t";
  const auto is_direct = [](const auto& entry) { return entry.second.backend_host == entry.second.node_host; };
  ASSERT_TRUE(Eventually([&] { return std::ranges::all_of(Readings(sql, query), is_direct); }));

  const std::map<std::string, Reading> readings = Readings(sql, query);
  std::map<std::string, int> load;
  for (const es::Json& shard : server.Call("GET", "/_cat/shards/spread?format=json")) {
    const Reading& reading = readings.at(shard["shard"]);
    EXPECT_EQ(reading.backend_host, shard["ip"].get<std::string>());
    ++load[reading.backend];
  }
  const auto address = [&](size_t backend) { return cluster.backend(backend).address().ToString(); };
  EXPECT_EQ(load, (std::map<std::string, int>{{address(1), 4}, {address(2), 2}, {address(3), 2}}));
  EXPECT_TRUE(Readings(sql, "SELECT n FROM t WHERE n > 5") == readings);
  EXPECT_EQ(sql.Text(query), "5050");

  cluster.backend(1).Kill();  // its node's shards are now read from afar
  EXPECT_EQ(sql.Text(query), "5050");
  EXPECT_EQ(Readings(sql, query).size(), 8);
}

using PublishedAddress = ProxiedCluster;

TEST_F(PublishedAddress, HostsAreUsedWhereItLeadsNowhereOrElsewhere) {
  Proxy stranger(server.url());
  stranger.SetHandler([](const ProxyRequest&) { return ProxyReply{200, R"({"nodes":{"some-other-node":{}}})"}; });
  for (const std::string& published :
       {fmt::format("127.0.0.1:{}", FreePort()), stranger.url().substr(std::strlen("http://"))}) {
    Proxy mapped_port(server.url());
    mapped_port.SetHandler([&](const ProxyRequest& request) -> MaybeReply {
      if (!request.Has("/_nodes")) return std::nullopt;
      return Altered(mapped_port, request,
                     [&](es::Json& reply) { reply["nodes"].front()["http"]["publish_address"] = published; });
    });
    sql.Run(CreateTableSql("t", mapped_port.url(), "numbers"));
    EXPECT_EQ(sql.Text(kScan), kScanAnswer);
    EXPECT_THAT(sql.Text(std::string("EXPLAIN ") + kScan), HasSubstr("from " + mapped_port.url()));
    EXPECT_TRUE(ContextsGetReleased());
    sql.Run("DROP TABLE t");
  }
  for (const ProxyRequest& request : stranger.TakeRequests()) EXPECT_EQ(request.target, "/_nodes/_local/http");
}

TEST_F(PublishedAddress, BackendFallsBackWhenItCannotConnect) {
  std::optional<Proxy> node(server.url());
  Proxy entry(server.url());
  entry.SetHandler(
      [&, address = node->url().substr(std::strlen("http://"))](const ProxyRequest& request) -> MaybeReply {
        if (!request.Has("/_nodes")) return std::nullopt;
        return Altered(entry, request, [&](es::Json& reply) {
          reply["nodes"].front()["http"]["publish_address"] = "localhost/" + address;
        });
      });
  sql.Run(CreateTableSql("t", entry.url(), "numbers"));
  ASSERT_TRUE(Eventually(
      [&] { return sql.Text(std::string("EXPLAIN ") + kScan).find("from http://localhost") != std::string::npos; }));
  node.reset();
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  EXPECT_TRUE(ContextsGetReleased());
}

}  // namespace
}  // namespace trawl::test
