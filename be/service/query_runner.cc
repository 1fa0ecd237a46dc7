#include "be/service/query_runner.h"

#include "be/exchange/exchange_sink.h"
#include "core/plan/pipeline_builder.h"

namespace trawl::be {
namespace {

constexpr std::chrono::seconds kLease{15};

}  // namespace

QueryRunner::QueryRunner(Scheduler& scheduler, rpc::ExchangeClient& exchange, EsServices& es)
    : scheduler_(scheduler), exchange_(exchange), es_(es), reaper_(std::chrono::seconds(1), [this] {
        DropLeasedUntil(Clock::now(), {ErrorCode::kBackendLost, "A backend stopped hearing from the frontend"});
      }) {}

void QueryRunner::Start(const plan::Task& task) {
  std::unique_lock lock(mutex_);
  if (is_shut_down_) Fail(ErrorCode::kBackendLost, "The backend is shutting down");
  Query& query = queries_[task.query_id];
  if (!query.state) query.state = std::make_shared<QueryState>(task.query_id, task.memory_limit);
  query.lease_end = Clock::now() + kLease;
  if (query.outputs.contains(task.fragment.id)) return;
  const std::shared_ptr<QueryState> state = query.state;
  const OutputStreams streams = query.outputs[task.fragment.id] = MakeOutputStreams(task, state);
  lock.unlock();
  try {
    StartDrivers(task, state, streams);
  } catch (const std::exception& error) {
    state->Abort(Error::From(error));
    throw;
  }
}

void QueryRunner::StartDrivers(const plan::Task& task, const std::shared_ptr<QueryState>& state,
                               const OutputStreams& streams) {
  std::map<int, std::unique_ptr<EsScanner>> scanners;  // by node
  for (int driver = 0; driver < task.assignment.drivers; ++driver) {
    const auto make_source = [&](const plan::Node& leaf) {
      const auto* scan = std::get_if<plan::EsScan>(&leaf.step);
      if (scan == nullptr) return exchange_.Open(leaf, task.assignment, driver, state);
      std::unique_ptr<EsScanner>& scanner = scanners[leaf.id];
      if (!scanner)
        scanner = std::make_unique<EsScanner>(es_, scan->scan, task.assignment.splits.at(leaf.id), state, leaf.id);
      return scanner->MakeSource();
    };
    scheduler_.Start(std::make_unique<Driver>(state, plan::BuildPipeline(task.fragment.root, *state, make_source),
                                              MakeExchangeSink(task.fragment, streams, driver)));
  }
}

std::shared_ptr<OutputStream> QueryRunner::ClaimStream(const std::string& query_id, int fragment, int stream) {
  const std::lock_guard lock(mutex_);
  const auto query = queries_.find(query_id);
  if (query == queries_.end())
    Fail(ErrorCode::kBackendLost, "A backend has lost query {}; was it restarted?", query_id);
  std::shared_ptr<OutputStream> found = std::move(query->second.outputs.at(fragment).at(stream));
  if (!found) Fail(ErrorCode::kOther, "Two consumers want one stream; is a backend registered under two names?");
  return found;
}

Profile QueryRunner::Close(const std::string& query_id) {
  std::unique_lock lock(mutex_);
  const auto query = queries_.extract(query_id);
  lock.unlock();
  if (query.empty()) return {};
  query.mapped().state->Abort({ErrorCode::kCancelled, "Query execution was interrupted"});
  return query.mapped().state->profile().Snapshot();
}

void QueryRunner::Renew(const std::vector<std::string>& query_ids) {
  const std::lock_guard lock(mutex_);
  for (const std::string& id : query_ids) {
    if (const auto query = queries_.find(id); query != queries_.end()) query->second.lease_end = Clock::now() + kLease;
  }
}

void QueryRunner::ShutDown() {
  {
    const std::lock_guard lock(mutex_);
    is_shut_down_ = true;
  }
  DropLeasedUntil(Clock::time_point::max(), {ErrorCode::kBackendLost, "A backend that ran the query was shut down"});
}

void QueryRunner::DropLeasedUntil(Clock::time_point time, const Error& reason) {
  std::vector<std::shared_ptr<QueryState>> dropped;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(queries_, [&](const auto& entry) {
      if (entry.second.lease_end <= time) dropped.push_back(entry.second.state);
      return entry.second.lease_end <= time;
    });
  }
  for (const auto& state : dropped) state->Abort(reason);
}

int QueryRunner::running_queries() {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(queries_.size());
}

}  // namespace trawl::be
