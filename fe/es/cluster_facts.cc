#include "fe/es/cluster_facts.h"

#include <optional>

#include "core/base/address.h"
#include "core/base/text.h"
#include "fe/es/asker.h"

namespace trawl::fe {
namespace {

using es::Json;
using Product = es::ServerVersion::Product;

void ReadVersion(const Json& root, ClusterFacts& facts) {
  const std::string number = root.value("/version/number"_json_pointer, "");
  const std::vector<std::string_view> parts = Split(number, ".");
  if (parts.size() < 2) return;
  const bool is_opensearch = root.value("/version/distribution"_json_pointer, "") == "opensearch";
  facts.description = fmt::format("{} {}", is_opensearch ? "OpenSearch" : "Elasticsearch", number);
  // OpenSearch can be told to pose as Elasticsearch 7.10.2, and then only its tagline gives it away.
  if (!is_opensearch && root.value("tagline", "").find("OpenSearch") != std::string::npos) return;
  facts.server = {is_opensearch ? Product::kOpenSearch : Product::kElasticsearch,
                  ParseInteger<int>(parts[0]).value_or(0), ParseInteger<int>(parts[1]).value_or(0)};
}

// `name/ip:port` is reached by its name, which is what a certificate would hold.
std::string UrlOfPublished(std::string_view published, std::string_view scheme) {
  const size_t slash = published.find('/');
  std::optional<Address> address = Address::Parse(published.substr(slash + 1));
  if (address && slash != std::string_view::npos && slash > 0) {
    address = Address::Parse(fmt::format("{}:{}", published.substr(0, slash), address->port));
  }
  return address ? fmt::format("{}://{}", scheme, address->ToString()) : "";
}

Future<bool> Probe(const Asker& asker, const std::string& id, const ClusterFacts::Node& node) {
  Future<bool> is_done;
  asker.client().Only(node.url).Send({"GET", "/_nodes/_local/http"}).Then([=](const es::HttpReply& reply) {
    const Json body = Json::parse(reply.text(), nullptr, false);
    *node.is_reachable = reply.status == 200 && body.contains("nodes") && body["nodes"].contains(id);
    is_done.Set(true);
  });
  return is_done;
}

void ReadNodes(const Json& reply, const Asker& asker, const std::string& first_host, bool discovers_nodes,
               const ClusterFacts* old, ClusterFacts& facts) {
  const size_t scheme_end = first_host.find("://");
  const bool is_behind_proxy = first_host.find('/', scheme_end + 3) != std::string::npos;
  std::vector<Future<bool>> probes;
  const Json nodes = reply.value("nodes", Json::object());
  for (const auto& [id, info] : nodes.items()) {
    const std::string published = info.value("/http/publish_address"_json_pointer, "");
    ClusterFacts::Node node{IpOfPublished(published), UrlOfPublished(published, first_host.substr(0, scheme_end)),
                            std::make_shared<std::atomic<bool>>(false)};
    const bool is_known = old != nullptr && old->nodes.contains(id) && old->nodes.at(id).url == node.url;
    if (is_known) node.is_reachable = old->nodes.at(id).is_reachable;
    if (discovers_nodes && !is_behind_proxy && !node.url.empty()) {
      const Future<bool> probe = Probe(asker, id, node);
      if (!is_known) probes.push_back(probe);
    }
    facts.nodes[id] = std::move(node);
  }
  // An address that leads nowhere may take seconds to say so. `hosts` serves until a probe has ended.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  for (const Future<bool>& probe : probes) {
    probe.WaitFor(std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now()));
  }
}

}  // namespace

ClusterFacts AskClusterFacts(const Asker& asker, const es::Connection& connection, bool discovers_nodes,
                             const ClusterFacts* old) {
  ClusterFacts facts;
  if (const std::optional<Json> root = asker.IfGiven(asker.Send({"GET", "/"}))) ReadVersion(*root, facts);
  if (const std::optional<Json> nodes = asker.IfGiven(asker.Send({"GET", "/_nodes/http"}))) {
    ReadNodes(*nodes, asker, connection.hosts[0], discovers_nodes, old, facts);
  }
  facts.tells_state_version = !AskStateVersion(asker).empty();
  return facts;
}

std::string AskStateVersion(const Asker& asker) {
  const std::optional<Json> state =
      asker.IfGiven(asker.Send({"GET", "/_cluster/state/version", {{"master_timeout", "1s"}}}));
  return state ? state->value("state_uuid", "") : "";
}

std::string IpOfPublished(std::string_view address) {
  const std::optional<Address> parsed = Address::Parse(address.substr(address.find('/') + 1));
  return parsed ? parsed->host : "";
}

}  // namespace trawl::fe
