#include "fe/coordinator/explain_scan.h"

#include <array>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "core/es/requests.h"

namespace trawl::fe {
namespace {

std::string DescribeWay(const es::Scan& scan, const es::IndexScan& index) {
  constexpr std::array<std::string_view, 3> kPaths = {"source", "docvalues", "packed"};
  const std::string_view path = kPaths.at(static_cast<size_t>(index.path));
  if (index.uses_cache()) return "cache";
  if (index.shortcut == es::Shortcut::kNone) return std::string(path);
  if (index.shortcut == es::Shortcut::kFewRows) return fmt::format("lookup, or {} if many match", path);
  const std::string_view shortcut = index.shortcut == es::Shortcut::kSummary ? "aggregate"
                                    : scan.order.empty()                     ? "limit"
                                                                             : "top-n";
  return fmt::format("{}, or {} if that would be inexact", shortcut, path);
}

std::vector<std::string> DescribeRead(const es::IndexRead& read, const es::Request& request) {
  const es::Scan& scan = read.scan();
  std::vector<std::string> remote;
  std::vector<std::string> local;
  for (size_t i = 0; i < scan.conjuncts.size(); ++i) {
    const es::Pushdown pushdown = read.index().uses_cache() ? es::Pushdown::kResidual : read.filter().pushdown[i];
    const std::string text = ToShortSql(*scan.conjuncts[i], [&](size_t column) { return scan.columns[column].name; });
    const std::string_view label = pushdown == es::Pushdown::kExact      ? "exact"
                                   : pushdown == es::Pushdown::kResidual ? "residual"
                                                                         : "superset";
    if (pushdown != es::Pushdown::kResidual) remote.push_back(fmt::format("{} [{}]", text, label));
    if (pushdown != es::Pushdown::kExact) local.push_back(fmt::format("{} [{}]", text, label));
  }
  std::vector<std::string> lines = {"READ_PATH: " + DescribeWay(scan, read.index())};
  if (!remote.empty()) lines.push_back(fmt::format("REMOTE_PREDICATES: {}", fmt::join(remote, ", ")));
  if (!local.empty()) lines.push_back(fmt::format("LOCAL_PREDICATES: {}", fmt::join(local, ", ")));
  lines.push_back("ES_QUERY_DSL: " + request.body);
  return lines;
}

}  // namespace

std::vector<std::string> ExplainEsScan(const plan::Node& node, const std::vector<PlacedFragment::Instance>& instances) {
  const es::Scan& scan = *std::get<plan::EsScan>(node.step).scan;
  std::multimap<std::pair<size_t, std::vector<int>>, std::pair<const es::Split*, const Backend*>> splits;
  for (const PlacedFragment::Instance& instance : instances) {
    for (const es::Split& split : instance.assignment.splits.at(node.id))
      splits.insert({{split.index, split.shards}, {&split, &instance.backend}});
  }
  std::vector<std::string> lines;
  std::vector<std::string> last_read;  // indices that are read alike share one description
  std::optional<es::IndexRead> read;
  for (const auto& [key, placed] : splits) {
    const auto [split, backend] = placed;
    const es::IndexScan& index = scan.indices[split->index];
    if (!read || &read->index() != &index) {
      read.emplace(scan, index);
      std::vector<std::string> described = DescribeRead(*read, es::SplitRequests(*read, *split).Planned());
      if (described != last_read) lines.insert(lines.end(), described.begin(), described.end());
      last_read = std::move(described);
    }
    lines.push_back(fmt::format("SHARD {}[{}] -> backend {} ({}), from {}", index.name,
                                split->shards.empty() ? "all" : fmt::format("{}", fmt::join(split->shards, ",")),
                                backend->id, backend->heartbeat.ToString(),
                                split->node_url.empty() ? scan.connection.hosts[0] : split->node_url));
  }
  return lines;
}

}  // namespace trawl::fe
