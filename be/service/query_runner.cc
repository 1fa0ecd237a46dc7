#include "be/service/query_runner.h"

#include <algorithm>
#include <optional>

#include "be/es/member_reader.h"
#include "be/exchange/exchange_sink.h"
#include "be/exchange/local_source.h"
#include "be/load/text_source.h"
#include "be/olap/tablet_scanner.h"
#include "be/olap/tablet_writer.h"
#include "core/base/overloaded.h"
#include "core/plan/pipeline_builder.h"

namespace trawl::be {

QueryRunner::QueryRunner(QueryResources resources, Scheduler& scheduler, rpc::ExchangeClient& exchange, EsServices& es,
                         const OlapServices& olap)
    : resources_(std::move(resources)),
      scheduler_(scheduler),
      exchange_(exchange),
      es_(es),
      olap_(olap),
      reaper_(std::chrono::milliseconds(200), [this] {
        DropLeasedUntil(Clock::now(), {ErrorCode::kBackendLost, "A backend stopped hearing from the frontend"});
      }) {}

std::optional<plan::EarlyResult> QueryRunner::Start(const plan::Task& task) {
  std::unique_lock lock(mutex_);
  if (is_shut_down_) Fail(ErrorCode::kBackendLost, "The backend is shutting down");
  Query& query = queries_[task.query_id];
  if (!query.state) query.state = std::make_shared<QueryState>(task.query_id, task.memory_limit, resources_);
  query.frontend = task.frontend;
  query.lease_end = Clock::now() + QueryState::kLease;
  if (query.outputs.contains(task.fragment.id)) return std::nullopt;
  const std::shared_ptr<QueryState> state = query.state;
  const OutputStreams streams = query.outputs[task.fragment.id] = MakeOutputStreams(task, state);
  lock.unlock();
  try {
    if (!StartDrivers(task, state, streams) || !std::ranges::all_of(streams, &OutputStream::IsWhole))
      return std::nullopt;
  } catch (const std::exception& error) {
    state->Abort(Error::From(error));
    throw;
  }
  plan::EarlyResult result;
  for (const std::shared_ptr<OutputStream>& stream : streams) {
    std::vector<std::string>& batches = result.streams.emplace_back();
    for (std::string batch; stream->Pop(batch, nullptr) == Poll::kReady;) batches.push_back(std::move(batch));
  }
  state->ThrowIfAborted();
  result.profile = Close(task.query_id);
  return result;
}

bool QueryRunner::StartDrivers(const plan::Task& task, const std::shared_ptr<QueryState>& state,
                               const OutputStreams& streams) {
  const plan::Assignment& assignment = task.assignment;
  std::map<int, EsScanner> es_scanners;  // by node
  std::map<int, TabletScanner> tablet_scanners;
  const auto make_source = [&](const plan::Node& leaf, int driver) {
    const int id = leaf.id;
    return Match(
        leaf.step,
        [&](const plan::EsScan& step) {
          return es_scanners.try_emplace(id, es_, step.scan, assignment.splits.at(id), state, id)
              .first->second.MakeSource();
        },
        [&](const plan::OlapScan& step) {
          return tablet_scanners
              .try_emplace(id, olap_.store, step.scan, assignment.tablets.at(id),
                           std::ranges::count(assignment.scans_by_bucket, id) > 0, state, id)
              .first->second.MakeSource();
        },
        [&](const load::TextScan& step) { return MakeTextSource(step, FeedOf(task.query_id)); },
        [&](const auto&) {
          Sources local;
          for (const plan::RemoteStream& input : assignment.inputs) {
            if (input.is_local && input.exchange == id && input.driver == driver)
              local.push_back(MakeLocalSource(ClaimStream(task.query_id, input.fragment, input.stream)));
          }
          return exchange_.Open(leaf, assignment, driver, state, std::move(local));
        });
  };
  const auto make_operator = [&](const plan::Node& node, int driver) {
    if (const auto* read = std::get_if<es::MemberRead>(&node.step)) return MakeMemberReader(*read);
    return MakeTabletWriter(std::get<plan::Write>(node.step).write, node.inputs[0].types,
                            assignment.first_driver + driver, *state, olap_.peers);
  };
  plan::PipelineBuilder builder(state, make_source, make_operator);
  std::vector<std::unique_ptr<Driver>> drivers(assignment.drivers);
  for (int driver = 0; driver < assignment.drivers; ++driver) {
    drivers[driver] = std::make_unique<Driver>(state, builder.Build(task.fragment.root, driver),
                                               MakeExchangeSink(task, streams, driver));
  }
  const bool is_small =
      task.is_whole_query && tablet_scanners.size() == 1 && tablet_scanners.begin()->second.is_small();
  for (std::unique_ptr<Driver>& driver : drivers) scheduler_.Start(std::move(driver), is_small);
  return is_small;
}

QueryRunner::Query& QueryRunner::Find(const std::string& query_id) {
  const auto query = queries_.find(query_id);
  if (query == queries_.end())
    Fail(ErrorCode::kBackendLost, "A backend has lost query {}; was it restarted?", query_id);
  return query->second;
}

std::shared_ptr<TextFeed> QueryRunner::FeedOf(const std::string& query_id) {
  const std::lock_guard lock(mutex_);
  Query& query = Find(query_id);
  if (!query.feed) query.feed = TextFeed::Make(query.state);
  return query.feed;
}

std::shared_ptr<OutputStream> QueryRunner::ClaimStream(const std::string& query_id, int fragment, int stream) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<OutputStream> found = std::move(Find(query_id).outputs.at(fragment).at(stream));
  if (!found) Fail(ErrorCode::kOther, "Two consumers want one stream; is a backend registered under two names?");
  return found;
}

Profile QueryRunner::ProfileOf(const std::string& query_id) {
  const std::lock_guard lock(mutex_);
  const auto query = queries_.find(query_id);
  return query != queries_.end() ? query->second.state->profile().Snapshot() : Profile();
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
  olap_.store.staging().Renew(query_ids);
  const std::lock_guard lock(mutex_);
  for (const std::string& id : query_ids) {
    if (const auto query = queries_.find(id); query != queries_.end())
      query->second.lease_end = Clock::now() + QueryState::kLease;
  }
}

void QueryRunner::Doubt(int64_t frontend) {
  constexpr std::chrono::milliseconds kOverOneHeartbeat{1400};
  const std::lock_guard lock(mutex_);
  for (auto& [id, query] : queries_) {
    if (query.frontend == frontend) query.lease_end = std::min(query.lease_end, Clock::now() + kOverOneHeartbeat);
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
