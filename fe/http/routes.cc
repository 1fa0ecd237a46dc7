#include "fe/http/routes.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/http/monitoring.h"
#include "fe/http/console.h"
#include "fe/http/query_endpoint.h"
#include "fe/http/stream_load.h"

namespace trawl::fe {
namespace {

std::vector<Metric> CollectMetrics(const Services& services) {
  using enum Metric::Kind;
  std::vector<Metric> metrics;
  const auto add = [&](const char* name, const char* help, auto value, Metric::Kind kind = kGauge) {
    metrics.push_back({fmt::format("trawl_fe_{}", name), help, static_cast<double>(value), kind});
  };
  const QueryLog::Counts counts = services.log.counts();
  const std::map<uint64_t, ProcessList::Process> processes = services.processes.Snapshot();
  const auto queued = std::ranges::count_if(processes, [](const auto& entry) { return entry.second.is_queued; });
  add("statements_total", "Statements that have ended", counts.statements, kCounter);
  add("failed_statements_total", "Statements that have failed", counts.failures, kCounter);
  add("statement_seconds", "How long statements took", counts.seconds, kHistogram);
  metrics.back().buckets = counts.by_seconds;
  add("connections", "Sessions, of every protocol", processes.size());
  add("running_queries", "Queries and writes that have a place to run",
      std::ranges::count_if(processes, [](const auto& entry) { return entry.second.uses_tables; }) - queued);
  add("queued_queries", "Queries and writes that wait for one", queued);
  add("query_memory_bytes", "Memory that queries hold", services.resources.memory->used());
  add("backends", "Backends of the cluster", services.membership.All().size());
  add("live_backends", "Backends that answer heartbeats", services.membership.Live().size());
  add("health", "0 for green, 1 for yellow and 2 for red", static_cast<int>(services.CurrentHealth().status));
  add("is_leader", "1 if this frontend leads", services.frontends.is_leader() ? 1 : 0);
  return metrics;
}

// The reasons name hosts and tables, so they are left to SHOW HEALTH.
void SendHealth(const Services& services, HttpReply& reply) {
  const Health health = services.CurrentHealth();
  reply.Send(health.status == Health::Status::kRed ? 503 : 200, kJsonType,
             fmt::format("{{\"status\":\"{}\"}}\n", health.colour()));
}

}  // namespace

HttpHandler HttpRoutes(const Services& services) {
  return [&services](const HttpRequest& request, HttpReply& reply) {
    const std::vector<std::string_view> parts = Split(request.path, "/");
    if (request.method == "PUT" && parts.size() == 5 && parts[1] == "api" && parts[4] == "_stream_load")
      return ServeStreamLoad({std::string(parts[2]), std::string(parts[3]), request.headers}, request, reply, services);
    if (request.method == "POST" && request.path == "/api/query") return ServeQuery(request, reply, services);
    if (request.method == "GET" && request.path == "/api/cluster_health") return SendHealth(services, reply);
    ServeMonitoring(request, reply, [&] { return CollectMetrics(services); });
    ServeConsole(request, reply);
  };
}

}  // namespace trawl::fe
