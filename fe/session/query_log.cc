#include "fe/session/query_log.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "core/base/text.h"
#include "core/column/format.h"

namespace trawl::fe {
namespace {

constexpr size_t kRecordsKept = 200;

QueryLog::Counts NoCounts() {
  QueryLog::Counts counts;
  for (const double bound : {0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, HUGE_VAL})
    counts.by_seconds[bound] = 0;
  return counts;
}

double MillisecondsOf(const ProcessList::Process& process,
                      ProcessList::Clock::time_point until = ProcessList::Clock::now()) {
  return std::chrono::duration<double, std::milli>(until - process.since).count();
}

std::string SlowLine(const QueryRecord& record, const std::string& client) {
  nlohmann::ordered_json line = {{"start", ToText(Value::Integer(record.start), kDateTimeMicros) + "Z"},
                                 {"ms", std::llround(record.milliseconds)},
                                 {"query_id", record.query_id},
                                 {"user", record.account.name.user},
                                 {"client", client},
                                 {"database", record.database},
                                 {"rows", record.rows},
                                 {"statement", record.statement}};
  if (!record.error.empty()) line["error"] = record.error;
  return line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

QueryRecord QueryRecord::Of(uint64_t connection, const ProcessList::Process& process) {
  const auto start = std::chrono::system_clock::now() - (ProcessList::Clock::now() - process.since);
  return {process.query ? process.query->id() : "",
          connection,
          process.account,
          process.database,
          process.statement,
          start.time_since_epoch() / std::chrono::microseconds(1),
          MillisecondsOf(process),
          process.execution ? MillisecondsOf(process, process.execution->start) : MillisecondsOf(process),
          process.execution ? process.execution->rows.load() : 0,
          "",
          process.execution};
}

QueryLog::QueryLog(int slow_ms)
    : slow_ms_(slow_ms), counts_(NoCounts()), shrinker_(std::chrono::seconds(1), [this] { ShrinkPlans(); }) {}

void QueryLog::Add(uint64_t connection, const ProcessList::Process& ended, bool is_change, const Error* error) {
  const double milliseconds = MillisecondsOf(ended);
  Count(milliseconds / 1000, error != nullptr);
  const bool is_slow = slow_ms_ > 0 && milliseconds >= slow_ms_;
  if (!ended.uses_tables && !is_change && !is_slow && error == nullptr) return;
  QueryRecord record = QueryRecord::Of(connection, ended);
  if (error != nullptr) record.error = Abbreviate(error->what(), 1000);
  if (is_slow) LogSlowQuery(SlowLine(record, ended.peer.address));
  const std::lock_guard lock(mutex_);
  recent_.push_back(std::move(record));
  if (recent_.size() <= kRecordsKept) return;
  record = std::move(recent_.front());  // so that it is freed outside the lock
  recent_.pop_front();
}

void QueryLog::CountUnparsed() { Count(0, true); }

void QueryLog::Count(double seconds, bool has_failed) {
  const std::lock_guard lock(mutex_);
  ++counts_.statements;
  counts_.failures += has_failed ? 1 : 0;
  counts_.seconds += seconds;
  ++counts_.by_seconds.lower_bound(seconds)->second;
}

QueryLog::Counts QueryLog::counts() const {
  const std::lock_guard lock(mutex_);
  return counts_;
}

std::vector<QueryRecord> QueryLog::Recent() const {
  const std::lock_guard lock(mutex_);
  return {recent_.begin(), recent_.end()};
}

// Off the statements' own threads, and for only those that are still kept by then.
void QueryLog::ShrinkPlans() {
  for (const QueryRecord& seen : Recent()) {
    if (!seen.execution) continue;
    const auto steps =
        std::make_shared<const std::vector<ProfileStep>>(ProfileSteps(seen.execution->plan, seen.execution->profiles));
    const std::lock_guard lock(mutex_);
    const auto kept = std::ranges::find(recent_, seen.execution, &QueryRecord::execution);
    if (kept == recent_.end()) continue;
    kept->execution = nullptr;
    kept->steps = steps;
  }
}

}  // namespace trawl::fe
