#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <optional>
#include <thread>

#include "core/base/text.h"
#include "tests/support/mini_cluster.h"
#include "tests/support/proxy.h"
#include "tests/support/search_server.h"

namespace trawl::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using MaybeReply = std::optional<ProxyReply>;

// A new cluster, and a proxy with a path prefix in front of the real server.
class ProxiedCluster : public testing::Test {
 protected:
  static constexpr int kDocuments = 12'000;

  explicit ProxiedCluster(const std::vector<std::string>& backend_flags = {})
      : cluster({"127.0.0.1", "127.0.0.1"}, backend_flags) {
    sql.Run("SET enable_es_cache = false");  // or a repeated query would be read in another way
  }

  static std::string Document(int n) {
    return fmt::format(R"({{"n":{0},"parity":"{1}","words":"number {0}"}})", n, n % 2 == 0 ? "even" : "odd");
  }

  // The index `numbers` has two shards, n from 1 to kDocuments, and a `parity`. The alias `evens` has half of it.
  static void SetUpTestSuite() {
    static const bool kIsLoaded = [] {
      const SearchServer server;
      server.Create("numbers", 2, R"({"n":{"type":"long"},"parity":{"type":"keyword"},"words":{"type":"text"}})");
      server.Load("numbers", 1, kDocuments, Document);
      server.Call("PUT", "/numbers/_alias/evens", R"({"filter":{"term":{"parity":"even"}}})");
      return true;
    }();
    ASSERT_TRUE(kIsLoaded);
  }

  // A test ends by killing its backends, which may not have released their last contexts yet.
  void SetUp() override {
    if (server.OpenContexts() == 0) return;
    server.Call("DELETE", "/_search/scroll/_all");
    server.Call("DELETE", "/_search/point_in_time/_all");
  }

  // The periodic sync would otherwise reach a handler that uses a fixture which is being destroyed.
  void TearDown() override { proxy.SetHandler(nullptr); }

  void CreateTable(const std::string& index = "numbers", const std::string& more = "") {
    sql.Run("DROP TABLE IF EXISTS t");
    sql.Run(CreateTableSql("t", proxy.url(), index, more));
    proxy.TakeRequests();
  }

  // Makes the catalog `c`.
  void CreateCatalog(const std::string& hosts, const std::string& more = "") {
    sql.Run(fmt::format("CREATE CATALOG c PROPERTIES ('type' = 'es', 'hosts' = '{}'{})", hosts, more));
  }

  // Answers 403 to the requests that the rule picks.
  void Refuse(const std::function<bool(const ProxyRequest&)>& rule) {
    proxy.SetHandler(
        [rule](const ProxyRequest& request) { return rule(request) ? MaybeReply(Forbidden()) : std::nullopt; });
  }

  // The server's reply. A search also gets this filter, as under a role's.
  ProxyReply Restricted(ProxyRequest request, const std::string& filter) const {
    if (!request.Has("/_search?")) return proxy.Forward(request);
    es::Json body = es::Json::parse(request.body);
    body["query"] = {{"bool", {{"must", body.value("query", es::Json::array())}, {"filter", es::Json::parse(filter)}}}};
    request.body = body.dump();
    return proxy.Forward(request);
  }

  // The requests since the last call that hold the text.
  std::vector<ProxyRequest> RequestsWith(std::string_view text) {
    std::vector<ProxyRequest> requests = proxy.TakeRequests();
    std::erase_if(requests, [&](const ProxyRequest& request) { return !request.Has(text); });
    return requests;
  }

  bool ContextsGetReleased() const {
    return Eventually([&] { return server.OpenContexts() == 0; }, std::chrono::seconds(15));
  }

  // Reads every row, and cannot be pushed.
  static constexpr const char* kScan = "SELECT count(*), sum(n) FROM t WHERE n % 1 = 0";
  static constexpr const char* kScanAnswer = "12000 | 72006000";

  const SearchServer server;
  Proxy proxy{server.url(), {"/gateway/es"}};
  MiniCluster cluster;
  SqlClient sql = cluster.Connect();
};

// The real server's reply, changed.
inline ProxyReply Altered(const Proxy& proxy, const ProxyRequest& request,
                          const std::function<void(es::Json&)>& change) {
  const ProxyReply real = proxy.Forward(request);
  es::Json body = es::Json::parse(real.body);
  change(body);
  return {real.status, body.dump()};
}

}  // namespace trawl::test
