#include "fe/coordinator/coordinator.h"

#include <algorithm>
#include <condition_variable>
#include <optional>
#include <utility>

#include "core/column/wire.h"
#include "core/exec/streaming_operators.h"
#include "core/plan/pipeline_builder.h"

namespace trawl::fe {
namespace {

constexpr std::chrono::milliseconds kCheckBackendsEvery{500};

class CallbackSink final : public Sink {
 public:
  explicit CallbackSink(const std::function<void(const Batch&)>& consume) : consume_(consume) {}

  Poll HasRoom(const Waker&) override { return Poll::kReady; }
  void Add(const Batch& batch) override { consume_(batch); }
  void Finish() override {}

 private:
  const std::function<void(const Batch&)>& consume_;
};

class Wakeup {
 public:
  void Signal() {
    const std::lock_guard lock(mutex_);
    is_signalled_ = true;
    signalled_.notify_one();
  }

  bool WaitFor(std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    return signalled_.wait_for(lock, timeout, [&] { return std::exchange(is_signalled_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable signalled_;
  bool is_signalled_ = false;  // guarded by mutex_
};

}  // namespace

void Coordinator::Run(const DistributedPlan& plan, const std::shared_ptr<QueryState>& query,
                      const std::function<void(const Batch&)>& consume, Profiles& profiles, const Feeder& feed) {
  const Claim lease = plan.remote.empty() ? nullptr : membership_.KeepAlive(query->id());
  Progress progress{{}, plan.root_assignment, {}, profiles};
  try {
    for (const PlacedFragment& placed : plan.remote) Start(placed, plan.remote.size() == 1, *query, progress);
    if (feed) Feed(plan.remote[0], *query, feed);
    RunRoot(plan, query, progress, consume);
  } catch (const std::exception&) {
    Close(*query, progress);
    throw;
  }
  Close(*query, progress);
}

Profiles Coordinator::ProfilesSoFar(const DistributedPlan& plan, const QueryState& query) {
  Profiles profiles{{0, query.profile().Snapshot()}};
  for (const Backend& backend : plan.remote.empty() ? std::vector<Backend>() : membership_.Live())
    IgnoringFailure([&] { profiles[backend.id] = backends_.ReadProfile(backend.control_address(), query.id()); });
  return profiles;
}

void Coordinator::Start(const PlacedFragment& placed, bool is_whole_query, const QueryState& query,
                        Progress& progress) {
  query.ThrowIfAborted();
  std::vector<Address> addresses;
  std::vector<const plan::Assignment*> assignments;
  std::vector<BackendClient::Patience> patiences;
  for (const PlacedFragment::Instance& instance : placed.instances) {
    progress.participants.try_emplace(instance.backend.id, instance.backend);
    addresses.push_back(instance.backend.control_address());
    assignments.push_back(&instance.assignment);
    patiences.push_back(membership_.PatienceWith(instance.backend, query));
  }
  auto results = backends_.StartTasks(
      addresses, {query.id(), query.memory()->limit(), placed.fragment, {}, is_whole_query}, assignments, patiences);
  for (size_t i = 0; i < results.size(); ++i) {
    std::optional<plan::EarlyResult>& result = results[i];
    if (!result) continue;
    const Backend& backend = placed.instances[i].backend;
    progress.participants.erase(backend.id);
    progress.profiles[backend.id] = std::move(result->profile);
    std::erase_if(progress.root_assignment.inputs,
                  [&](const plan::RemoteStream& input) { return input.backend == backend.data_address(); });
    for (const std::vector<std::string>& stream : result->streams) {
      std::vector<Batch> batches(stream.size());
      std::ranges::transform(stream, batches.begin(), DecodeBatch);
      progress.early_streams.push_back(MakeValuesSource(std::move(batches)));
    }
  }
}

void Coordinator::Feed(const PlacedFragment& readers, const QueryState& query, const Feeder& feed) {
  feed([&](const load::Chunk& chunk) {
    query.ThrowIfAborted();
    const Backend& backend = readers.instances[chunk.number % readers.instances.size()].backend;
    backends_.Feed(backend.control_address(), query.id(), chunk, membership_.PatienceWith(backend, query));
  });
  for (const PlacedFragment::Instance& instance : readers.instances)
    backends_.EndFeed(instance.backend.control_address(), query.id());
}

void Coordinator::RunRoot(const DistributedPlan& plan, const std::shared_ptr<QueryState>& query, Progress& progress,
                          const std::function<void(const Batch&)>& consume) {
  const auto wakeup = std::make_shared<Wakeup>();
  const Waker waker = [wakeup] { wakeup->Signal(); };
  query->OnAbort(waker);
  const auto open_exchange = [&](const plan::Node& leaf, int) {
    return exchange_.Open(leaf, progress.root_assignment, 0, query, std::move(progress.early_streams));
  };
  Driver driver(query, plan::PipelineBuilder(query, open_exchange).Build(plan.root, 0),
                std::make_unique<CallbackSink>(consume));
  for (Poll poll = Poll::kReady; poll != Poll::kDone; poll = driver.Run(waker, kCheckBackendsEvery)) {
    if (poll != Poll::kBlocked || wakeup->WaitFor(kCheckBackendsEvery)) continue;
    // A backend that hangs, or whose host is gone, closes no connection.
    for (const Backend& backend : membership_.All()) {
      if (!backend.is_alive && progress.participants.contains(backend.id)) {
        Fail(ErrorCode::kBackendLost, "Lost the backend at {}: {}", backend.heartbeat.ToString(), backend.error);
      }
    }
  }
  query->ThrowIfAborted();
}

void Coordinator::Close(const QueryState& query, Progress& progress) {
  progress.profiles[0] = query.profile().Snapshot();
  std::vector<int64_t> ids;
  std::vector<Address> addresses;
  for (const auto& [id, backend] : progress.participants) {
    ids.push_back(id);
    addresses.push_back(backend.control_address());
  }
  try {
    backends_.CloseQuery(addresses, query.id(),
                         [&](size_t i, Profile profile) { progress.profiles[ids[i]] = std::move(profile); });
  } catch (const Error& error) {  // its lease will run out
    LogWarning("Could not close query {}: {}", query.id(), error.what());
  }
}

}  // namespace trawl::fe
