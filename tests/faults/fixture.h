#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/etcd_server.h"

namespace trawl::test {

using testing::ElementsAre;
using testing::HasSubstr;

// A new cluster of three frontends on etcd, and three backends. The first frontend leads.
class ThreeFrontends : public testing::Test {
 protected:
  static constexpr size_t kNodes = 3;

  ThreeFrontends() {
    for (size_t i = 1; i < kNodes; ++i) cluster.AddFrontend();
  }

  SqlClient On(size_t frontend) { return cluster.Connect(0, frontend); }

  // By what a live frontend says.
  size_t Leader(size_t asked) {
    Rows ports;
    SqlClient client = On(asked);
    EXPECT_TRUE(Eventually([&] { return !(ports = client.Run("SHOW FRONTENDS WHERE Role = 'LEADER'")).empty(); }));
    size_t leader = 0;
    while (leader < kNodes &&
           ports.at(0).find(fmt::format("| {} |", cluster.frontend(leader).address().port)) == std::string::npos)
      ++leader;
    return leader;
  }

  testing::AssertionResult TurnsGreen(size_t asked = 0) {
    std::string health;
    SqlClient client(cluster.frontend(asked).address().port);
    return testing::AssertionResult(Eventually([&] { return (health = client.Text("SHOW HEALTH")) == "green | "; }))
           << health;
  }

  EtcdServer etcd;
  MiniCluster cluster{{"127.0.0.1", "127.0.0.1", "127.0.0.1"}, {}, etcd.frontend_flags()};
};

}  // namespace trawl::test
