#include "fe/session/statement_environment.h"

#include <optional>
#include <random>

namespace trawl::fe {
namespace {

std::string NewQueryId() {
  thread_local std::mt19937_64 random((uint64_t{std::random_device()()} << 32) | std::random_device()());
  return fmt::format("trawl-{:016x}", random());
}

SessionFacts FactsOf(const SessionState& session) {
  const auto now = std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now());
  return {session.catalog.empty() ? std::string(kDefaultCatalog) : session.catalog,
          session.database,
          session.user,
          session.variables.Text("version"),
          session.variables.Text("time_zone"),
          session.id,
          now.time_since_epoch().count()};
}

int64_t MemoryLimitOf(const SessionState& session) {
  const Int128 limit = session.variables.Number("query_mem_limit");
  return limit == 0 || limit > INT64_MAX ? INT64_MAX : static_cast<int64_t>(limit);
}

}  // namespace

StatementEnvironment::StatementEnvironment(const Services& services, const SessionState& session)
    : services_(services),
      session_(session),
      facts_(FactsOf(session)),
      query_(std::make_shared<QueryState>(NewQueryId(), MemoryLimitOf(session))),
      tables_(services.catalog, services.sync, *query_) {
  services.processes.SetQuery(session.id, query_);
}

std::shared_ptr<const Table> StatementEnvironment::OpenTable(const sql::Name& name) {
  if (opened_.empty()) backends_ = services_.membership.Live();
  const Variables& variables = session_.variables;
  const TableName named = session_.TableNamed(name);
  const ReadSettings settings{facts_.time_zone, may_push_down_ && variables.Number("enable_es_pushdown") != 0,
                              variables.ForcedReadPath(), backends_};
  return opened_.emplace_back(named, tables_.Open(named, settings)).second;
}

bool StatementEnvironment::PromoteToArray(const std::string& column) {
  for (const auto& [name, table] : opened_) {
    const std::optional<ColumnDef> found = table->FindColumn(column);
    if (!found || found->type.is_json_text() || !table->IsInferred(found->name)) continue;
    services_.catalog.AddArrayFields(name, {found->name});
    return true;
  }
  return false;
}

}  // namespace trawl::fe
