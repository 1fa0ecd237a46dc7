#include "fe/coordinator/coordinator.h"

#include <condition_variable>
#include <utility>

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

Profiles Coordinator::Run(const DistributedPlan& plan, const std::shared_ptr<QueryState>& query,
                          const std::function<void(const Batch&)>& consume, const Feeder& feed) {
  const std::shared_ptr<void> lease = plan.remote.empty() ? nullptr : membership_.KeepAlive(query->id());
  Participants participants;
  try {
    for (const PlacedFragment& placed : plan.remote) {
      for (const PlacedFragment::Instance& instance : placed.instances) {
        query->ThrowIfAborted();
        participants.try_emplace(instance.backend.id, instance.backend);
        backends_.StartTask(instance.backend.control_address(),
                            {query->id(), query->memory()->limit(), placed.fragment, instance.assignment});
      }
    }
    if (feed) Feed(plan.remote[0], *query, feed);
    RunRoot(plan, query, participants, consume);
  } catch (const std::exception&) {
    Close(participants, query->id());
    throw;
  }
  Profiles profiles = Close(participants, query->id());
  profiles[0] = query->profile().Snapshot();
  return profiles;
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

void Coordinator::RunRoot(const DistributedPlan& plan, const std::shared_ptr<QueryState>& query,
                          const Participants& participants, const std::function<void(const Batch&)>& consume) {
  const auto wakeup = std::make_shared<Wakeup>();
  const Waker waker = [wakeup] { wakeup->Signal(); };
  query->OnAbort(waker);
  const auto open_exchange = [&](const plan::Node& leaf) {
    return exchange_.Open(leaf, plan.root_assignment, 0, query);
  };
  Driver driver(query, plan::BuildPipeline(plan.root, *query, open_exchange), std::make_unique<CallbackSink>(consume));
  for (Poll poll = Poll::kReady; poll != Poll::kDone; poll = driver.Run(waker, kCheckBackendsEvery)) {
    if (poll != Poll::kBlocked || wakeup->WaitFor(kCheckBackendsEvery)) continue;
    // A backend that hangs, or whose host is gone, closes no connection.
    for (const Backend& backend : membership_.All()) {
      if (!backend.is_alive && participants.contains(backend.id)) {
        Fail(ErrorCode::kBackendLost, "Lost the backend at {}: {}", backend.heartbeat.ToString(), backend.error);
      }
    }
  }
  query->ThrowIfAborted();
}

Profiles Coordinator::Close(const Participants& participants, const std::string& query_id) {
  Profiles profiles;
  for (const auto& [id, backend] : participants) {
    try {
      profiles[id] = backends_.CloseQuery(backend.control_address(), query_id);
    } catch (const Error& error) {  // its lease will run out
      LogWarning("Could not close query {}: {}", query_id, error.what());
    }
  }
  return profiles;
}

}  // namespace trawl::fe
