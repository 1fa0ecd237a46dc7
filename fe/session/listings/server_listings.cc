#include <set>

#include "core/base/text.h"
#include "fe/binder/function_list.h"
#include "fe/session/listings/listings.h"

namespace trawl::fe {

Listing ListBackends(const ListingRequest& request) {
  request.access.RequireAdmin("see the nodes");
  Listing listing{{{"BackendId", kBigInt},
                   {"IP", kString},
                   {"HeartbeatPort", kInt},
                   {"BePort", kInt},
                   {"BrpcPort", kInt},
                   {"LastStartTime", kDateTime},
                   {"LastHeartbeat", kDateTime},
                   {"Alive", kString},
                   {"ErrMsg", kString},
                   {"Version", kString},
                   {"CpuCores", kInt},
                   {"NumRunningQueries", kInt},
                   {"TabletNum", kBigInt},
                   {"DataUsedCapacity", kBigInt},
                   {"SystemDecommissioned", kString}}};
  for (const Backend& backend : request.services.membership.All()) {
    const rpc::BackendStatus& status = backend.status;
    const ReplicaTracker::Usage usage = request.services.olap.tracker.UsageOf(backend.id);
    listing.rows.push_back(
        {Value::Integer(backend.id), Text(backend.heartbeat.host), Value::Integer(backend.heartbeat.port),
         Value::Integer(status.be_port), Value::Integer(status.brpc_port),
         WallClock(status.start_time, request.session), WallClock(backend.last_heartbeat, request.session),
         Text(backend.is_alive ? "true" : "false"), Text(backend.error.empty() ? usage.error : backend.error),
         Text(status.version), Value::Integer(status.workers), Value::Integer(status.running_queries),
         Value::Integer(usage.replicas), Value::Integer(usage.bytes), Text(backend.is_leaving ? "true" : "false")});
  }
  return listing;
}

Listing ListFrontends(const ListingRequest& request) {
  request.access.RequireAdmin("see the nodes");
  Listing listing{{{"Name", kString},
                   {"IP", kString},
                   {"RpcPort", kInt},
                   {"QueryPort", kInt},
                   {"HttpPort", kInt},
                   {"Role", kString},
                   {"Alive", kString},
                   {"CurrentConnected", kString},
                   {"Version", kString}}};
  for (const Frontend& frontend : request.services.frontends.All()) {
    listing.rows.push_back(
        {Text(frontend.rpc.ToString()), Text(frontend.rpc.host), Value::Integer(frontend.rpc.port),
         Value::Integer(frontend.query_port), Value::Integer(frontend.http_port),
         Text(frontend.is_leader ? "LEADER" : "FOLLOWER"), Text(frontend.is_alive ? "true" : "false"),
         Text(frontend.rpc == request.services.frontends.self().rpc ? "Yes" : "No"), Text(frontend.version)});
  }
  return listing;
}

Listing ListHealth(const ListingRequest& request) {
  request.access.RequireAdmin("see the nodes");
  const Health health = request.services.CurrentHealth();
  return {Listing::TextColumns({"Status", "Reason"}),
          {{Text(health.colour()), Text(JoinWith(health.reasons, "; ", std::identity()))}}};
}

Listing ListProcesses(const ListingRequest& request) {
  constexpr size_t kShortStatementBytes = 100;
  Listing listing{{{"Id", kBigInt},
                   {"User", kString},
                   {"Host", kString},
                   {"db", kString},
                   {"Command", kString},
                   {"Time", kBigInt},
                   {"State", kString},
                   {"Info", kString},
                   {"QueryId", kString}}};

  for (const auto& [id, process] : request.services.processes.Snapshot()) {
    if (!request.access.Oversees(process.account)) continue;
    const bool is_idle = process.statement.empty();
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(ProcessList::Clock::now() - process.since).count();
    listing.rows.push_back(
        {Value::Integer(id),
         Text(process.account.name.user.empty() ? "unauthenticated user" : process.account.name.user),
         Text(process.peer.address), TextOrNull(process.database), Text(is_idle ? "Sleep" : "Query"),
         Value::Integer(seconds),
         Text(is_idle             ? ""
              : process.is_queued ? "queued"
                                  : "executing"),
         TextOrNull(request.show.is_full ? process.statement : Abbreviate(process.statement, kShortStatementBytes)),
         TextOrNull(process.query ? process.query->id() : "")});
  }
  return listing;
}

Listing ListStatus(const ListingRequest& request) {
  const std::map<uint64_t, ProcessList::Process> processes = request.services.processes.Snapshot();
  const auto row = [](const char* name, auto count) { return std::vector{Text(name), Text(std::to_string(count))}; };
  return {Listing::TextColumns({"Variable_name", "Value"}),
          {row("Questions", request.services.log.counts().statements), row("Threads_connected", processes.size()),
           row("Threads_running",
               std::ranges::count_if(processes, [](const auto& entry) { return !entry.second.statement.empty(); })),
           row("Uptime", std::time(nullptr) - request.services.start_time)}};
}

Listing ListVariables(const ListingRequest& request) {
  Listing listing{Listing::TextColumns({"Variable_name", "Value"})};
  for (const auto& [name, value] : (request.show.is_global ? Variables() : request.session.variables).AllAsText())
    listing.rows.push_back({Text(name), Text(value)});
  return listing;
}

Listing ListFunctions(const ListingRequest&) {
  Listing listing{Listing::TextColumns({"Function", "Family", "Arguments"})};
  for (const auto& [name, function] : FunctionList()) {
    const auto [least, most] = function.arity;
    listing.rows.push_back({Text(name), Text(function.family),
                            Text(most == Arity::kAny ? fmt::format("{}+", least)
                                 : least == most     ? std::to_string(least)
                                                     : fmt::format("{}-{}", least, most))});
  }
  return listing;
}

// What MySQL would warn of is an error here, or nothing.
Listing ListWarnings(const ListingRequest&) { return {{{"Level", kString}, {"Code", kInt}, {"Message", kString}}}; }

}  // namespace trawl::fe
