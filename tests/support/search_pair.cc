#include "tests/support/search_pair.h"

#include <nlohmann/json.hpp>

#include <csignal>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace trawl::test {
namespace {

std::string HostOf(size_t node) { return fmt::format("127.0.0.{}", node + 2); }

void Control(const std::string& action, size_t node, std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"bin/opensearch.sh", action, "--name", fmt::format("pair-{}", node + 2)});
  RunCommand(options);
}

}  // namespace

SearchPair::SearchPair() {
  ForEachInParallel(2, 2, [](size_t node) {
    Control("destroy", node);
    Start(node);
  });
  AwaitGreen();
}

SearchPair::~SearchPair() {
  for (const size_t node : {0, 1}) {
    IgnoringFailure([&] {
      Signal(node, SIGKILL);
      Control("destroy", node);
    });
  }
}

std::string SearchPair::Url(size_t node) { return fmt::format("http://{}:19400", HostOf(node)); }

void SearchPair::Signal(size_t node, int signal) { Control("signal", node, {"--signal", std::to_string(signal)}); }

void SearchPair::Start(size_t node) {
  Control("start", node,
          {"--host", HostOf(node), "--port", "19400", "--heap", "512m", "--set", "cluster.name=pair", "--set",
           "discovery.seed_hosts=127.0.0.2:19500", "--set", "cluster.initial_cluster_manager_nodes=pair-2"});
}

void SearchPair::AwaitGreen() {
  const auto is_green = [] {
    bool has_answered = false;
    IgnoringFailure([&] {
      SearchServer(Url(0)).Call("POST", "/_cluster/reroute?retry_failed=true");
      SearchServer(Url(0)).Call("GET", "/_cluster/health?wait_for_nodes=2&wait_for_status=green&timeout=10s");
      has_answered = true;
    });
    return has_answered;
  };
  if (Eventually(is_green, std::chrono::seconds(25))) return;
  // A node that has lost its manager may never let go of the lock of a shard that it has closed.
  Control("stop", 1);
  Start(1);
  if (Eventually(is_green, std::chrono::minutes(2))) return;
  Fail(ErrorCode::kOther, "OpenSearch is not green: {}",
       SearchServer(Url(0)).Call("GET", "/_cluster/allocation/explain").dump());
}

}  // namespace trawl::test
