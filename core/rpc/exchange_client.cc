#include "core/rpc/exchange_client.h"

#include <grpcpp/grpcpp.h>

#include <map>
#include <thread>
#include <utility>

#include "core/column/wire.h"
#include "core/exec/merge.h"
#include "core/rpc/completion_loop.h"
#include "proto/exchange.grpc.pb.h"

namespace trawl::rpc {
namespace {

// One stream, read one message ahead of its consumer. At most one operation is under way at a time.
class Fetch : public std::enable_shared_from_this<Fetch> {
 public:
  void Start(const std::shared_ptr<grpc::Channel>& channel, const wire::FetchRequest& request,
             grpc::CompletionQueue& queue) {
    reader_ = wire::ExchangeService::Stub(channel).PrepareAsyncFetch(&context_, request, &queue);
    reader_->StartCall(Tag([self = shared_from_this()](bool ok) { ok ? self->Read() : self->Finish(); }));
  }

  void Cancel() { context_.TryCancel(); }

  // At kDone, `status` says whether the stream was whole.
  Poll Next(wire::FetchReply& reply, const Waker& waker) {
    std::unique_lock lock(mutex_);
    if (state_ == Poll::kBlocked) waker_ = waker;
    if (state_ != Poll::kReady) return state_;
    reply.Swap(&reply_);
    state_ = Poll::kBlocked;
    lock.unlock();
    Read();
    return Poll::kReady;
  }

  const grpc::Status& status() const { return status_; }

 private:
  void Read() {
    reader_->Read(&reply_,
                  Tag([self = shared_from_this()](bool ok) { ok ? self->Become(Poll::kReady) : self->Finish(); }));
  }

  void Finish() {
    reader_->Finish(&status_, Tag([self = shared_from_this()](bool) { self->Become(Poll::kDone); }));
  }

  void Become(Poll state) {
    std::unique_lock lock(mutex_);
    state_ = state;
    const Waker waker = std::exchange(waker_, nullptr);
    lock.unlock();
    if (waker) waker();
  }

  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReader<wire::FetchReply>> reader_;
  wire::FetchReply reply_;  // gRPC's while state_ is kBlocked
  grpc::Status status_;
  std::mutex mutex_;
  Poll state_ = Poll::kBlocked;  // guarded by mutex_
  Waker waker_;                  // guarded by mutex_
};

class RemoteSource final : public Source {
 public:
  RemoteSource(std::shared_ptr<Fetch> fetch, Address backend, std::shared_ptr<QueryState> query, int node)
      : fetch_(std::move(fetch)), backend_(std::move(backend)), query_(std::move(query)), node_(node) {
    // The producers must stop even while this source's driver is stuck, as on a client that does not read.
    query_->OnAbort([weak = std::weak_ptr(fetch_)] {
      if (const std::shared_ptr<Fetch> fetch = weak.lock()) fetch->Cancel();
    });
  }
  RemoteSource(const RemoteSource&) = delete;
  RemoteSource& operator=(const RemoteSource&) = delete;
  ~RemoteSource() override {
    if (!is_done_) fetch_->Cancel();
  }

  Poll Next(Batch& batch, const Waker& waker) override {
    wire::FetchReply reply;
    const Poll poll = fetch_->Next(reply, waker);
    is_done_ = poll == Poll::kDone;
    if (is_done_ && !fetch_->status().ok()) {
      Fail(ErrorCode::kBackendLost, "Lost the backend at {}: {}", backend_.ToString(),
           fetch_->status().error_message());
    }
    if (reply.has_failure()) {
      throw Error(static_cast<ErrorCode>(reply.failure().code()), reply.failure().message(), reply.failure().column());
    }
    if (poll == Poll::kReady) {
      query_->profile().Add(node_, kBytesCounter, std::ssize(reply.batch()));
      batch = DecodeBatch(reply.batch());
    }
    return poll;
  }

 private:
  const std::shared_ptr<Fetch> fetch_;
  const Address backend_;
  const std::shared_ptr<QueryState> query_;
  const int node_;
  bool is_done_ = false;
};

}  // namespace

class ExchangeClient::Channels {
 public:
  Channels() : thread_([this] { RunCompletions(queue_); }) {}
  Channels(const Channels&) = delete;
  Channels& operator=(const Channels&) = delete;

  // A cancelled fetch may still start its last operation, which a queue that is shut down does not allow.
  ~Channels() {
    while (in_use_.use_count() > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    queue_.Shutdown();
  }

  std::shared_ptr<Fetch> Start(const Address& backend, const wire::FetchRequest& request) {
    std::shared_ptr<Fetch> fetch(new Fetch, [in_use = in_use_](Fetch* done) { delete done; });
    fetch->Start(ChannelTo(backend.ToString()), request, queue_);
    return fetch;
  }

 private:
  std::shared_ptr<grpc::Channel> ChannelTo(const std::string& target) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<grpc::Channel>& channel = channels_[target];
    // A channel that has failed waits before it tries again, even if the backend is back.
    if (!channel || channel->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      grpc::ChannelArguments arguments;
      arguments.SetMaxReceiveMessageSize(-1);
      arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
      arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
      arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
      // A fixed window: one that grows with the link's speed would be filled while a client is slow.
      arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
      arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 1 << 20);
      channel = grpc::CreateCustomChannel(target, grpc::InsecureChannelCredentials(), arguments);
    }
    return channel;
  }

  const std::shared_ptr<int> in_use_ = std::make_shared<int>();
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<grpc::Channel>> channels_;  // guarded by mutex_
  grpc::CompletionQueue queue_;
  std::jthread thread_;
};

ExchangeClient::ExchangeClient() : channels_(std::make_unique<Channels>()) {}
ExchangeClient::~ExchangeClient() = default;

std::unique_ptr<Source> ExchangeClient::Open(const plan::Node& exchange, const plan::Assignment& assignment, int driver,
                                             const std::shared_ptr<QueryState>& query) {
  const auto& step = std::get<plan::Exchange>(exchange.step);
  Sources streams;
  for (const plan::RemoteStream& input : assignment.inputs) {
    if (input.fragment != step.fragment || input.driver != driver) continue;
    wire::FetchRequest request;
    request.set_query_id(query->id());
    request.set_fragment(input.fragment);
    request.set_stream(input.stream);
    streams.push_back(
        std::make_unique<RemoteSource>(channels_->Start(input.backend, request), input.backend, query, exchange.id));
  }
  return step.order.empty() ? MakeUnion(std::move(streams))
                            : MakeSortedMerge(std::move(streams), exchange.types, step.order);
}

}  // namespace trawl::rpc
