#include "be/exchange/exchange_service.h"

#include "core/net/grpc_security.h"
#include "core/rpc/completion_loop.h"
#include "proto/exchange.grpc.pb.h"

namespace trawl::be {
namespace {

using rpc::Tag;

// One consumer's call. It is always doing exactly one of: writing, waiting on its stream, or finishing.
struct Call : std::enable_shared_from_this<Call> {
  void Pump() {
    wire::FetchReply reply;
    Poll poll = Poll::kDone;
    try {
      poll = stream->Pop(*reply.mutable_batch(), [self = shared_from_this()] { self->Pump(); });
    } catch (const std::exception& error) {
      return FinishWith(Error::From(error));
    }
    if (poll == Poll::kReady) {
      writer.Write(reply, Tag([self = shared_from_this()](bool ok) { ok ? self->Pump() : self->stream->Close(); }));
    } else if (poll == Poll::kDone && stream->query().is_aborted()) {
      FinishWith(stream->query().reason());
    } else if (poll == Poll::kDone) {
      writer.Finish(grpc::Status::OK, Tag([self = shared_from_this()](bool) {}));
    }
  }

  void FinishWith(const Error& error) {
    wire::FetchReply reply;
    reply.mutable_failure()->set_code(static_cast<int>(error.code()));
    reply.mutable_failure()->set_message(error.what());
    reply.mutable_failure()->set_column(error.column());
    writer.WriteAndFinish(reply, {}, grpc::Status::OK, Tag([self = shared_from_this()](bool) {}));
  }

  grpc::ServerContext context;
  wire::FetchRequest request;
  grpc::ServerAsyncWriter<wire::FetchReply> writer{&context};
  std::shared_ptr<OutputStream> stream;
  bool is_over = false;  // the consumer has gone, or has had everything
};

class ExchangeService final : public rpc::AsyncService {
 public:
  ExchangeService(StreamFinder find_stream, const Security& security)
      : find_stream_(std::move(find_stream)), security_(security) {}

  grpc::Service& service() override { return service_; }

  void Start(grpc::ServerCompletionQueue& queue) override {
    queue_ = &queue;
    Accept();
  }

 private:
  void Accept() {
    const auto call = std::make_shared<Call>();
    void* when_done = Tag([call](bool) {
      call->is_over = true;
      if (call->stream) call->stream->Close();
    });
    call->context.AsyncNotifyWhenDone(when_done);
    service_.RequestFetch(&call->context, &call->request, &call->writer, queue_, queue_,
                          Tag([this, call, when_done](bool ok) {
                            if (ok) return Serve(*call);
                            delete static_cast<rpc::Completion*>(when_done);  // a call that never began never ends
                          }));
  }

  void Serve(Call& call) {
    Accept();
    try {
      RequirePass(security_, call.context);
      call.stream = find_stream_(call.request.query_id(), call.request.fragment(), call.request.stream());
    } catch (const std::exception& error) {
      return call.FinishWith(Error::From(error));
    }
    call.is_over ? call.stream->Close() : call.Pump();
  }

  const StreamFinder find_stream_;
  const Security& security_;
  wire::ExchangeService::AsyncService service_;
  grpc::ServerCompletionQueue* queue_ = nullptr;
};

}  // namespace

std::unique_ptr<rpc::AsyncService> MakeExchangeService(StreamFinder find_stream, const Security& security) {
  return std::make_unique<ExchangeService>(std::move(find_stream), security);
}

}  // namespace trawl::be
