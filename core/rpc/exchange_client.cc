#include "core/rpc/exchange_client.h"

#include <utility>

#include "core/column/wire.h"
#include "core/exec/merge.h"
#include "core/rpc/channels.h"
#include "proto/exchange.grpc.pb.h"

namespace trawl::rpc {
namespace {

// One stream, read one message ahead of its consumer. At most one operation is under way at a time.
class Fetch : public std::enable_shared_from_this<Fetch> {
 public:
  void Start(Channels& channels, const Address& backend, const wire::FetchRequest& request) {
    channels.Authorize(context_);
    reader_ =
        wire::ExchangeService::Stub(channels.To(backend)).PrepareAsyncFetch(&context_, request, &channels.queue());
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

ExchangeClient::ExchangeClient(const Security& security) : channels_(std::make_unique<Channels>(security)) {}
ExchangeClient::~ExchangeClient() = default;

std::unique_ptr<Source> ExchangeClient::Open(const plan::Node& exchange, const plan::Assignment& assignment, int driver,
                                             const std::shared_ptr<QueryState>& query, Sources streams) {
  const auto& step = std::get<plan::Exchange>(exchange.step);
  for (const plan::RemoteStream& input : assignment.inputs) {
    if (input.exchange != exchange.id || input.driver != driver || input.is_local) continue;
    wire::FetchRequest request;
    request.set_query_id(query->id());
    request.set_fragment(input.fragment);
    request.set_stream(input.stream);
    const std::shared_ptr<Fetch> fetch = channels_->MakeCall<Fetch>();
    fetch->Start(*channels_, input.backend, request);
    streams.push_back(std::make_unique<RemoteSource>(fetch, input.backend, query, exchange.id));
  }
  return step.order.empty() ? MakeUnion(std::move(streams))
                            : MakeSortedMerge(std::move(streams), exchange.types, step.order);
}

}  // namespace trawl::rpc
