#include <cmath>

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/column/datetime.h"
#include "fe/session/listings/system_tables.h"

namespace trawl::fe {
namespace {

struct ListedQuery {
  QueryRecord record;
  std::string_view state;
  std::shared_ptr<const QueryState> running;  // null unless it runs a plan
};

// The running ones first, and then the latest. The query that asks is not among them.
std::vector<ListedQuery> QueriesFor(const SystemRows& rows) {
  std::vector<ListedQuery> queries;
  std::set<std::string> running_ids;
  for (const auto& [id, process] : rows.services.processes.Snapshot()) {
    if (process.statement.empty() || id == rows.session.id) continue;
    queries.push_back({QueryRecord::Of(id, process), process.is_queued ? "queued" : "running",
                       process.execution ? process.query : nullptr});
    if (process.query) running_ids.insert(process.query->id());
  }
  std::vector<QueryRecord> recent = rows.services.log.Recent();
  for (auto record = recent.rbegin(); record != recent.rend(); ++record) {
    if (!running_ids.contains(record->query_id))
      queries.push_back({*record, record->error.empty() ? "finished" : "failed"});
  }
  std::erase_if(queries, [&](const ListedQuery& query) {
    return !rows.access.Oversees(query.record.account) ||
           !rows.MayWant({{"QUERY_ID", TextOrNull(query.record.query_id)}});
  });
  return queries;
}

Profiles ProfilesSoFar(const ListedQuery& query, const Services& services) {
  return services.coordinator.ProfilesSoFar(query.record.execution->plan, *query.running);
}

Value Milliseconds(double milliseconds) { return Value::Double(std::round(milliseconds * 100) / 100); }

// What a client sent need not be UTF-8, as a cell must.
Value ClientText(const std::string& text) { return TextOrNull(Printable(text)); }

void FillQueries(SystemRows& rows) {
  for (const ListedQuery& query : QueriesFor(rows)) {
    const QueryRecord& record = query.record;
    const std::optional<double> progress =
        query.running ? ProgressOf(ProfilesSoFar(query, rows.services)) : std::nullopt;
    rows.AddWhole(std::array{TextOrNull(record.query_id), Value::Integer(record.connection),
                             Text(record.account.name.user), TextOrNull(record.database), Text(query.state),
                             WallClock(record.start / kMicrosPerSecond, rows.session),
                             Milliseconds(record.milliseconds), Milliseconds(record.planning_milliseconds),
                             progress ? Value::Double(*progress) : Value(), Value::Integer(record.rows),
                             ClientText(record.error), ClientText(record.statement)});
  }
}

std::vector<ProfileStep> StepsOf(const ListedQuery& query, const Services& services) {
  const std::shared_ptr<const Execution>& execution = query.record.execution;
  if (execution)
    return query.running ? ProfileSteps(execution->plan, ProfilesSoFar(query, services))
                         : ProfileSteps(execution->plan, execution->profiles);
  return query.record.steps ? *query.record.steps : std::vector<ProfileStep>();
}

void FillProfiles(SystemRows& rows) {
  for (const ListedQuery& query : QueriesFor(rows)) {
    for (const ProfileStep& step : StepsOf(query, rows.services)) {
      rows.AddWhole(std::array{Text(query.record.query_id), Value::Integer(step.node),
                               step.parent ? Value::Integer(*step.parent) : Value(), Value::Integer(step.fragment),
                               ClientText(step.description), ClientText(step.details), Value::Integer(step.rows),
                               Milliseconds(static_cast<double>(step.nanos) / 1e6),
                               Milliseconds(static_cast<double>(step.wait_nanos) / 1e6), TextOrNull(step.counters)});
    }
  }
}

void FillProcesses(SystemRows& rows) {
  const sql::Show full{.is_full = true};
  for (const std::vector<Value>& row : ListProcesses({rows, full}).rows) rows.AddWhole(row);
}

void FillColumnCache(SystemRows& rows) {
  rows.access.RequireAdmin("see what the cache holds");
  for (const Backend& backend : rows.environment.backends()) {
    const Batch held = rows.services.backends.DescribeCache(backend.control_address());
    for (size_t i = 0; i < held.rows; ++i) {
      std::vector<Value> row = {Value::Integer(backend.id)};
      for (const Column& column : held.columns) row.push_back(column.ValueAt(i));
      rows.AddWhole(row);
    }
  }
}

}  // namespace

// Those that say what the cluster is doing.
std::vector<SystemTableDef> ServerTables() {
  return {
      {"COLUMN_CACHE",
       "BACKEND_ID int, KIND, CLUSTER, INDEX_NAME, SHARD int, COLUMN_NAME, BLOCKS int, DOCUMENTS int, BYTES int",
       FillColumnCache},
      {"PROCESSLIST", "ID int, USER, HOST, DB, COMMAND, TIME int, STATE, INFO, QUERY_ID", FillProcesses},
      {"QUERIES",
       "QUERY_ID, CONNECTION_ID int, USER, DB, STATE, START_TIME datetime, TIME_MS double, PLANNING_MS double, "
       "PROGRESS double, "
       "RESULT_ROWS int, ERROR, STATEMENT",
       FillQueries},
      {"QUERY_PROFILES",
       "QUERY_ID, NODE int, PARENT int, FRAGMENT int, STEP, DETAILS, RESULT_ROWS int, TIME_MS double, WAIT_MS double, "
       "COUNTERS",
       FillProfiles},
  };
}

}  // namespace trawl::fe
