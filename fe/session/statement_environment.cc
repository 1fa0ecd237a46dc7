#include "fe/session/statement_environment.h"

#include <algorithm>
#include <optional>

#include "core/base/random.h"
#include "core/base/text.h"
#include "fe/olap/olap_table.h"
#include "fe/optimizer/rules.h"
#include "fe/session/listings/system_tables.h"
#include "fe/sql/parser.h"

namespace trawl::fe {
namespace {

SessionFacts FactsOf(const SessionState& session) {
  const auto now = std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now());
  return {session.catalog.empty() ? std::string(kDefaultCatalog) : session.catalog,
          session.database,
          fmt::format("{}@{}", session.account.name.user, session.client_host),
          session.variables.Text("version"),
          session.variables.Text("time_zone"),
          session.id,
          now.time_since_epoch().count(),
          fmt::format("{}@{}", session.account.name.user, session.account.name.host)};
}

std::string NewQueryId() { return fmt::format("trawl-{:016x}", RandomBits()); }

CacheUse CacheUseOf(const Variables& variables) {
  if (variables.Number("enable_es_cache") == 0 || variables.ForcedReadPath()) return CacheUse::kNever;
  return variables.Text("es_read_path") == "cache" ? CacheUse::kWhereExact : CacheUse::kByCost;
}

// A session can lower the admin's cap, and no more.
std::shared_ptr<ScanBudget> ScanBudgetOf(const SessionState& session, int64_t cap) {
  const auto own =
      static_cast<int64_t>(std::min<Int128>(session.variables.Number("es_max_scanned_documents"), INT64_MAX));
  if (own > 0 && (cap == 0 || own < cap)) cap = own;
  return cap > 0 ? std::make_shared<ScanBudget>(cap) : nullptr;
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
      term_(services.catalog.term()),
      query_(std::make_shared<QueryState>(NewQueryId(), MemoryLimitOf(session), services.resources)),
      tables_(services, query_),
      scan_budget_(ScanBudgetOf(session, services.max_scanned_documents)) {
  services.processes.SetQuery(session.id, query_);
}

const std::vector<Backend>& StatementEnvironment::backends() const {
  if (!backends_) backends_ = services_.membership.Live();
  return *backends_;
}

std::shared_ptr<const Table> StatementEnvironment::OpenOlap(const std::string& name, OlapTablePtr table) const {
  return std::make_shared<const OlapTable>(name, std::move(table), backends(),
                                           session_.variables.Number("enable_local_index") != 0, services_.olap.tracker,
                                           services_.olap.samples);
}

void StatementEnvironment::Admit() {
  if (place_ || is_only_shown_) return;
  place_ =
      services_.queue.Admit(*query_, [&](bool is_waiting) { services_.processes.SetQueued(session_.id, is_waiting); });
}

const Snapshot& StatementEnvironment::snapshot() {
  if (snapshot_) return *snapshot_;
  Admit();
  services_.frontends.CatchUp();
  return *(snapshot_ = services_.catalog.snapshot());
}

TableName StatementEnvironment::ReadableName(const sql::Name& name) {
  TableName named = session_.TableNamed(name);
  Access(snapshot(), session_).Require(privilege::kSelect, named);
  return named;
}

std::optional<SystemTable> StatementEnvironment::FindSystemTable(const sql::Name& name) {
  const TableName named = session_.TableNamed(name);
  if (named.database == kSystemDatabase)
    return OpenSystemTable(SystemTableNamed(named.table), named.catalog, services_, session_, *this);
  if (named.database == "mysql" && named.table == "user" && named.catalog.empty() &&
      snapshot().databases.Find(named.database) == nullptr)
    return OpenSystemTable(UsersTable(), named.catalog, services_, session_, *this);
  return std::nullopt;
}

std::optional<View> StatementEnvironment::FindView(const sql::Name& name) {
  const TableName named = ReadableName(name);
  if (!named.catalog.empty()) return std::nullopt;
  const std::optional<ViewDef>& view = snapshot().Table(named.database, named.table)->view;
  if (!view) return std::nullopt;
  size_t position = 0;
  return View{std::get<sql::Select>(sql::ParseStatement(view->select, position)), view->home, view->columns};
}

DistributedPlan StatementEnvironment::Distribute(logical::Plan& plan, std::shared_ptr<const olap::Write> write) const {
  ShapePlan(plan);
  if (const std::string filters = session_.variables.Text("runtime_filters"); !is_only_shown_ && filters != "never")
    NarrowScans(plan, filters == "always", std::bind_front(&StatementEnvironment::RunPart, this));
  return Finish(plan, std::move(write));
}

// To the backends it is a query of its own.
void StatementEnvironment::RunPart(logical::Plan& plan, const std::function<void(const Batch&)>& consume) const {
  const auto part = std::make_shared<QueryState>(NewQueryId(), query_->memory()->limit(), services_.resources);
  query_->OnAbort([whole = query_.get(), running = std::weak_ptr(part)] {
    if (const std::shared_ptr<QueryState> state = running.lock()) state->Abort(whole->reason());
  });
  Profiles unused;
  services_.coordinator.Run(Finish(plan, nullptr), part, consume, unused);
}

std::shared_ptr<Execution> StatementEnvironment::Run(DistributedPlan plan,
                                                     const std::function<void(const Batch&)>& consume,
                                                     const Coordinator::Feeder& feed) const {
  auto execution = std::make_shared<Execution>(std::move(plan));
  services_.processes.SetExecution(session_.id, execution);
  const auto count = [&](const Batch& batch) {
    consume(batch);
    execution->rows += static_cast<int64_t>(batch.rows);
  };
  services_.coordinator.Run(execution->plan, query_, count, execution->profiles, feed);
  for (const auto& [name, table] : opened_) table->CheckNotReplaced();
  return execution;
}

DistributedPlan StatementEnvironment::Finish(logical::Plan& plan, std::shared_ptr<const olap::Write> write) const {
  FinishPlan(plan);
  const std::string joins = session_.variables.Text("join_distribution");
  using enum JoinDistribution;
  return fe::Distribute(plan, backends(),
                        joins == "auto"        ? kAuto
                        : joins == "broadcast" ? kBroadcast
                                               : kShuffle,
                        std::move(write));
}

std::shared_ptr<const Table> StatementEnvironment::OpenTable(const sql::Name& name) {
  const Variables& variables = session_.variables;
  const TableName named = ReadableName(name);
  if (OlapTablePtr table = snapshot().FindOlapTable(named)) return OpenOlap(named.table, std::move(table));
  const ReadSettings settings{facts_.time_zone,
                              may_push_down_ && variables.Number("enable_es_pushdown") != 0,
                              variables.ForcedReadPath(),
                              backends(),
                              may_push_down_ ? CacheUseOf(variables) : CacheUse::kNever,
                              is_only_shown_,
                              is_only_shown_ ? nullptr : scan_budget_};
  return opened_.emplace_back(named, tables_.Open(named, settings)).second;
}

std::optional<std::string> StatementEnvironment::PromoteToArray(const std::string& culprit) {
  const size_t slash = culprit.find('/');
  const auto is_its_index = [&](const Layout::Index& index) { return index.name == culprit.substr(0, slash); };
  for (const auto& [name, table] : opened_) {
    if (std::ranges::none_of(table->state().layout->indices, is_its_index)) continue;
    const std::optional<ColumnDef> found = table->FindColumnOrMember(culprit.substr(slash + 1));
    if (!found || found->type.is_json_text() || !table->IsInferred(found->name)) continue;
    // This attempt's query may have been aborted by the failure.
    services_.leader.AddArrayFields(name, {found->name}, StatementEnvironment(services_, session_).query());
    return found->name;
  }
  return std::nullopt;
}

}  // namespace trawl::fe
