#include <set>

#include "core/base/text.h"
#include "fe/binder/function_list.h"
#include "fe/olap/health.h"
#include "fe/session/listings/listings.h"

namespace trawl::fe {

Listing ListBackends(const ListingRequest& request) {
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
        {Value::Integer(backend.id), Value::Text(backend.heartbeat.host), Value::Integer(backend.heartbeat.port),
         Value::Integer(status.be_port), Value::Integer(status.brpc_port),
         TimeOfDay(status.start_time, request.session), TimeOfDay(backend.last_heartbeat, request.session),
         Value::Text(backend.is_alive ? "true" : "false"),
         Value::Text(backend.error.empty() ? usage.error : backend.error), Value::Text(status.version),
         Value::Integer(status.workers), Value::Integer(status.running_queries), Value::Integer(usage.replicas),
         Value::Integer(usage.bytes), Text(backend.is_leaving ? "true" : "false")});
  }
  return listing;
}

Listing ListFrontends(const ListingRequest& request) {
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
  constexpr std::array kStatuses = {"green", "yellow", "red"};
  const Services& services = request.services;
  DeferredFailure().Try([&] { services.frontends.CatchUp(); });  // the assessment says if etcd is down
  // In this order, a replica that has kept up is never seen to be behind.
  const std::shared_ptr<const Snapshot> catalog = services.catalog.snapshot();
  services.olap.tracker.RefreshAll();
  const Health health = AssessHealth(*catalog, services.frontends, services.membership, services.olap.tracker);
  return {Listing::TextColumns({"Status", "Reason"}),
          {{Text(kStatuses.at(static_cast<size_t>(health.status))),
            Text(JoinWith(health.reasons, "; ", std::identity()))}}};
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
  const auto text_or_null = [](const std::string& text) { return text.empty() ? Value() : Value::Text(text); };
  for (const auto& [id, process] : request.services.processes.Snapshot()) {
    const bool is_idle = process.statement.empty();
    const auto seconds =
        std::chrono::duration_cast<std::chrono::seconds>(ProcessList::Clock::now() - process.since).count();
    listing.rows.push_back(
        {Value::Integer(id), Value::Text("root"), Value::Text(process.peer.address), text_or_null(process.database),
         Value::Text(is_idle ? "Sleep" : "Query"), Value::Integer(seconds),
         Value::Text(is_idle             ? ""
                     : process.is_queued ? "queued"
                                         : "executing"),
         text_or_null(request.show.is_full ? process.statement : Abbreviate(process.statement, kShortStatementBytes)),
         text_or_null(process.query ? process.query->id() : "")});
  }
  return listing;
}

Listing ListVariables(const ListingRequest& request) {
  Listing listing{Listing::TextColumns({"Variable_name", "Value"})};
  for (const auto& [name, value] : request.session.variables.AllAsText())
    listing.rows.push_back({Value::Text(name), Value::Text(value)});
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
