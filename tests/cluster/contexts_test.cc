// What Trawl asks of the user's cluster, and that it leaves nothing open there.

#include <mysql.h>
#include <sys/socket.h>

#include <algorithm>
#include <future>
#include <map>
#include <optional>

#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

class Contexts : public ProxiedCluster {
 protected:
  // Starts a scan, and calls `stop` while the reply to a request with `held_text` is held back in the proxy.
  std::string Interrupt(const std::string& path, const std::string& held_text,
                        const std::function<void(SqlClient&)>& stop) {
    std::atomic<bool> is_holding = false;
    std::atomic<bool> may_go_on = false;
    proxy.SetHandler([&](const ProxyRequest& request) -> MaybeReply {
      if (!request.Has(held_text) || request.method == "DELETE") return std::nullopt;
      ProxyReply reply = proxy.Forward(request);
      is_holding = true;
      Eventually([&] { return may_go_on.load(); });
      return reply;
    });
    SqlClient client = cluster.Connect();
    client.Run(fmt::format("SET es_read_path = '{}'", path));
    std::future<std::string> error = std::async(std::launch::async, [&] { return client.ErrorOf(kScan); });
    EXPECT_TRUE(Eventually([&] { return is_holding.load(); }));
    EXPECT_GT(server.OpenContexts(), 0);
    stop(client);
    error.wait();
    may_go_on = true;
    proxy.SetHandler(nullptr);
    EXPECT_TRUE(ContextsGetReleased()) << path << ", holding " << held_text;
    return error.get();
  }
};

TEST_F(Contexts, AreReleasedAtTheEndAndAfterALimit) {
  CreateTable();
  for (const std::string& mode : ReadModes()) {
    sql.Run(mode);
    EXPECT_EQ(sql.Text(kScan), kScanAnswer);
    EXPECT_EQ(sql.Run("SELECT n FROM t WHERE n % 2 = 0 LIMIT 1").size(), 1);
    EXPECT_THAT(sql.ErrorOf("SELECT n * 9223372036854775807 FROM t"), HasSubstr("out of range"));
    EXPECT_TRUE(ContextsGetReleased()) << mode;
  }
}

TEST_F(Contexts, AreReleasedOnKillEvenWhileTheyOpen) {
  CreateTable();
  for (const auto& [path, held] : {std::pair{"source", "scroll=60s"},
                                   {"docvalues", "scroll_id"},
                                   {"packed", "point_in_time"},
                                   {"packed", "scripted_metric"}}) {
    EXPECT_THAT(Interrupt(path, held, [&](SqlClient& client) { sql.KillQueryOf(client); }), HasSubstr("1317"));
  }
}

TEST_F(Contexts, AreReleasedWhenTheClientOrTheFrontendGoes) {
  CreateTable();
  Interrupt("source", "scroll_id", [](SqlClient& client) { shutdown(mysql_get_socket(client.handle()), SHUT_RDWR); });
  Interrupt("packed", "scripted_metric", [&](SqlClient&) { cluster.frontend().Kill(); });
}

TEST_F(Contexts, AreReleasedOnTimeout) {
  CreateTable();
  proxy.SetHandler([](const ProxyRequest& request) {
    if (request.Has("scroll_id") && request.method == "POST") std::this_thread::sleep_for(std::chrono::seconds(2));
    return std::nullopt;
  });
  sql.Run("SET es_read_path = 'source', query_timeout = 1");
  EXPECT_THAT(sql.ErrorOf(kScan), HasSubstr("3024"));
  EXPECT_TRUE(ContextsGetReleased());
}

TEST_F(Contexts, ScrollUsesTheNewestId) {
  CreateTable();
  std::mutex mutex;
  std::map<std::string, std::string> live_ids;  // ours, each good for one request, to the server's
  int issued = 0;
  proxy.SetHandler([&](ProxyRequest request) -> MaybeReply {
    if (!request.Has("scroll")) return std::nullopt;
    const std::lock_guard lock(mutex);
    if (es::Json body = es::Json::parse(request.body); body.contains("scroll_id")) {
      const auto used = live_ids.extract(body["scroll_id"].front().get<std::string>());
      if (used.empty()) return ProxyReply{404, "a stale scroll id"};
      body["scroll_id"] = used.mapped();
      request.body = body.dump();
    }
    return Altered(proxy, request, [&](es::Json& reply) {
      if (!reply.contains("_scroll_id")) return;
      live_ids[std::to_string(++issued)] = reply["_scroll_id"];
      reply["_scroll_id"] = std::to_string(issued);
    });
  });
  sql.Run("SET es_read_path = 'source'");
  EXPECT_EQ(sql.Text(kScan), kScanAnswer);
  EXPECT_TRUE(ContextsGetReleased());
  proxy.SetHandler(nullptr);
  EXPECT_GE(issued, 4);
}

TEST_F(Contexts, LimitAboveExactFiltersIsOneSearch) {
  CreateTable();
  EXPECT_EQ(sql.Run("SELECT * FROM t WHERE parity = 'odd' AND n > 100 LIMIT 25").size(), 25);
  const std::vector<ProxyRequest> searches = RequestsWith("/_search?");
  ASSERT_EQ(searches.size(), 1);
  EXPECT_THAT(searches[0].body, HasSubstr(R"("terminate_after":25)"));
}

TEST_F(Contexts, ExplainShowsWhatIsSentAndRequestsNameTheirQuery) {
  CreateTable();
  sql.Run("SET es_read_path = 'docvalues'");
  const std::string plan = sql.Text("EXPLAIN ANALYZE SELECT n FROM t WHERE parity != 'odd' AND n % 3 = 0");
  ASSERT_TRUE(ContextsGetReleased());
  int scrolls = 0;
  for (const ProxyRequest& request : proxy.TakeRequests()) {
    EXPECT_THAT(plan, HasSubstr("QUERY " + request.headers.at("x-opaque-id") + ":")) << request.target;
    if (!request.Has("scroll=60s")) continue;
    EXPECT_THAT(plan, HasSubstr("ES_QUERY_DSL: " + request.body + "\n"));
    ++scrolls;
  }
  EXPECT_EQ(scrolls, 2);
}

TEST_F(Contexts, PropertyForbidsScripts) {
  sql.Run("SET es_read_path = 'packed'");
  for (const bool is_allowed : {true, false}) {
    CreateTable("numbers", fmt::format(", 'enable_scripts' = '{}'", is_allowed));
    EXPECT_EQ(sql.Text(kScan), kScanAnswer);
    EXPECT_EQ(RequestsWith("script").empty(), !is_allowed);
  }
}

class Caps : public ProxiedCluster {
 protected:
  Caps() : ProxiedCluster({"--es_max_requests_per_node", "2", "--es_max_contexts_per_node", "3"}) {}
};

TEST_F(Caps, HoldUnderManyQueries) {
  sql.Run(fmt::format("ALTER SYSTEM DROP BACKEND '{}'", cluster.backend(1).address().ToString()));
  CreateTable();
  std::mutex mutex;
  std::map<std::string, int> now;
  std::map<std::string, int> most;
  const auto count = [&](const std::string& what, int change) {
    const std::lock_guard lock(mutex);
    most[what] = std::max(most[what], now[what] += change);
  };
  proxy.SetHandler([&](const ProxyRequest& request) -> MaybeReply {
    if (!request.Has("scroll")) return std::nullopt;
    count("requests", 1);
    count("contexts", request.Has("scroll=60s") ? 1 : 0);
    ProxyReply reply = proxy.Forward(request);
    count("contexts", request.method == "DELETE" ? -1 : 0);
    count("requests", -1);
    return reply;
  });
  std::vector<std::jthread> clients(8);
  for (std::jthread& client : clients) {
    client = std::jthread([connection = cluster.Connect()]() mutable {
      connection.Run("SET es_read_path = 'source'");
      EXPECT_THAT(connection.Try(kScan).rows, ElementsAre(kScanAnswer));
    });
  }
  clients.clear();
  EXPECT_TRUE(ContextsGetReleased());
  proxy.SetHandler(nullptr);
  EXPECT_EQ(most["requests"], 2);
  EXPECT_EQ(most["contexts"], 3);
}

}  // namespace
}  // namespace trawl::test
