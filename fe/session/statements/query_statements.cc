#include <algorithm>
#include <array>
#include <optional>

#include "core/base/text.h"
#include "fe/binder/binder.h"
#include "fe/coordinator/explain.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {
namespace {

constexpr int kMaxLostBackends = 2;

// Waits for a search cluster to put another copy of a shard in the place of one that it has lost.
class SourceRetries {
 public:
  // Nothing if the failure is of another kind, or has come too often. A node that did not answer is shunned by now.
  std::optional<std::chrono::milliseconds> PauseAfter(const Error& error) {
    constexpr std::array kPausesMs = {50, 250, 1000, 3000};
    if (error.code() == ErrorCode::kSourceUnreachable && !std::exchange(was_unreachable_, true))
      return std::chrono::milliseconds(0);
    if (error.code() != ErrorCode::kSourceLost || losses_ == kPausesMs.size()) return std::nullopt;
    return std::chrono::milliseconds(kPausesMs[losses_++]);
  }

 private:
  size_t losses_ = 0;
  bool was_unreachable_ = false;
};

logical::Plan BindLimited(const sql::Select& select, StatementEnvironment& environment, const Variables& variables) {
  logical::Plan plan = BindSelect(select, environment);
  const auto limit = static_cast<uint64_t>(variables.Number("sql_select_limit"));
  if (!select.limit && limit != kNoLimit) plan.root = logical::MakeNode(logical::Limit{0, limit}, std::move(plan.root));
  return plan;
}

// The least of MySQL's JSON plan that a tool will show.
std::string AsQueryBlock(const std::vector<std::string>& lines) {
  std::string message;
  AppendJsonString(JoinWith(lines, "\n", std::identity()), message);
  return fmt::format(R"({{"query_block":{{"select_id":1,"message":{}}}}})", message);
}

}  // namespace

void RunWithRetries(const StatementCall& call, const std::function<void(StatementEnvironment&)>& attempt) {
  int lost_backends = 0;
  std::string promoted;
  bool was_refused = false;
  SourceRetries source_retries;
  std::optional<std::chrono::milliseconds> pause;
  while (true) {
    StatementEnvironment environment(call.services, call.session);
    if (was_refused) environment.ForgoPushdown();
    if (pause) environment.query()->Sleep(*pause);
    try {
      return attempt(environment);
    } catch (const Error& error) {
      if ((pause = source_retries.PauseAfter(error)) && call.result.Retract()) continue;
      const bool met_array = error.code() == ErrorCode::kSeveralValues;
      if (const auto column = met_array ? environment.PromoteToArray(error.column()) : std::nullopt) {
        promoted = *column;
        if (call.result.Retract()) continue;
        Fail(error.code(), "Column {} was found to hold arrays, and is an ARRAY from now on; run the query again",
             promoted);
      }
      if (error.code() == ErrorCode::kBadArguments && !promoted.empty()) {
        Fail(error.code(), "Column {} was found to hold arrays, and is an ARRAY from now on. {}", promoted,
             error.what());
      }
      was_refused |= error.code() == ErrorCode::kSourceRefused;
      if (error.code() == ErrorCode::kSourceRefused && environment.has_pushed_down() && call.result.Retract()) continue;
      if (error.code() != ErrorCode::kBackendLost) throw;
      call.services.membership.Recheck();
      call.services.olap.tracker.RefreshAll();
      if (++lost_backends > kMaxLostBackends || !call.result.Retract()) throw;
    }
  }
}

void RunPlan(logical::Plan plan, const StatementEnvironment& environment, const StatementCall& call) {
  DistributedPlan distributed = environment.Distribute(plan);
  call.result.Begin(plan.result);
  environment.Run(std::move(distributed), [&](const Batch& batch) { call.result.Add(batch); });
}

void Execute(const sql::Select& select, const StatementCall& call) {
  RunWithRetries(call, [&](StatementEnvironment& environment) {
    RunPlan(BindLimited(select, environment, call.session.variables), environment, call);
  });
}

void Execute(const sql::Explain& explain, const StatementCall& call) {
  RunWithRetries(call, [&](StatementEnvironment& environment) {
    const auto start = std::chrono::steady_clock::now();
    const auto milliseconds = [&] {
      return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    };
    if (!explain.analyzes) environment.RunNothing();
    logical::Plan plan = BindLimited(explain.select, environment, call.session.variables);
    DistributedPlan distributed = environment.Distribute(plan);
    std::vector<std::string> lines;
    if (explain.analyzes) {
      const double planning = milliseconds();
      const std::shared_ptr<const Execution> ran = environment.Run(std::move(distributed), [](const Batch&) {});
      const std::string summary = fmt::format("QUERY {}: rows={} time={:.2f}ms planning={:.2f}ms",
                                              environment.query()->id(), ran->rows.load(), milliseconds(), planning);
      lines = Explain(ran->plan, ran->profiles);
      lines.insert(lines.begin(), summary);
    } else {
      lines = Explain(distributed, {});
    }
    if (explain.is_json) lines = {AsQueryBlock(lines)};
    ColumnBuilder text(kString);
    for (const std::string& line : lines) text.AppendString(line);
    call.result.Begin({{"Explain String", kString}});
    call.result.Add({{text.Finish()}, lines.size()});
  });
}

}  // namespace trawl::fe
