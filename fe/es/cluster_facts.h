#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "core/es/connection.h"

namespace trawl::fe {

class Asker;

// What is true of a whole cluster, and slow to change. None of it can make an answer wrong by being stale.
struct ClusterFacts {
  struct Node {
    std::string ip;
    std::string url;
    // Set, perhaps later, once that very node has answered at `url`. From behind a container's or a tunnel's port,
    // a published address leads nowhere, or to some other server.
    std::shared_ptr<std::atomic<bool>> is_reachable;
  };

  es::ServerVersion server;
  std::string description;            // such as "OpenSearch 2.19.1"; empty if unknown
  std::map<std::string, Node> nodes;  // by id; empty if unknown
  bool tells_state_version = false;
};

// Fails only if the cluster does not answer. `old` may be null.
ClusterFacts AskClusterFacts(const Asker& asker, const es::Connection& connection, bool discovers_nodes,
                             const ClusterFacts* old);

// A token that changes whenever any mapping, alias, index or shard location does. Empty if the server will not say.
std::string AskStateVersion(const Asker& asker);

// The IP address in a `publish_address` or `transport_address`; empty if it has none.
std::string IpOfPublished(std::string_view address);

}  // namespace trawl::fe
