#include "be/exchange/exchange_server.h"

#include <grpcpp/grpcpp.h>

#include <thread>

#include "core/rpc/completion_loop.h"
#include "proto/exchange.grpc.pb.h"

namespace trawl::be {
namespace {

using rpc::Tag;

// One consumer's call. It is always doing exactly one of: writing, waiting on its stream, or finishing.
struct Call : std::enable_shared_from_this<Call> {
  void Pump() {
    wire::FetchReply reply;
    const Poll poll = stream->Pop(*reply.mutable_batch(), [self = shared_from_this()] { self->Pump(); });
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

}  // namespace

class ExchangeServer::Service {
 public:
  Service(const Address& address, StreamFinder find_stream) : find_stream_(std::move(find_stream)) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address.ToString(), grpc::InsecureServerCredentials());
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.RegisterService(&service_);
    queue_ = builder.AddCompletionQueue();
    server_ = builder.BuildAndStart();
    if (!server_) Fail(ErrorCode::kOther, "cannot listen on {}; set another brpc_port", address.ToString());
    Accept();
    thread_ = std::jthread([this] { rpc::RunCompletions(*queue_); });
  }

  void Stop() {
    server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1));
    queue_->Shutdown();
    thread_.join();
  }

 private:
  void Accept() {
    const auto call = std::make_shared<Call>();
    void* when_done = Tag([call](bool) {
      call->is_over = true;
      if (call->stream) call->stream->Close();
    });
    call->context.AsyncNotifyWhenDone(when_done);
    service_.RequestFetch(&call->context, &call->request, &call->writer, queue_.get(), queue_.get(),
                          Tag([this, call, when_done](bool ok) {
                            if (ok) return Serve(*call);
                            delete static_cast<rpc::Completion*>(when_done);  // a call that never began never ends
                          }));
  }

  void Serve(Call& call) {
    Accept();
    try {
      call.stream = find_stream_(call.request.query_id(), call.request.fragment(), call.request.stream());
    } catch (const std::exception& error) {
      return call.FinishWith(Error::From(error));
    }
    call.is_over ? call.stream->Close() : call.Pump();
  }

  const StreamFinder find_stream_;
  wire::ExchangeService::AsyncService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread thread_;
};

ExchangeServer::ExchangeServer(const Address& address, StreamFinder find_stream)
    : service_(std::make_unique<Service>(address, std::move(find_stream))) {}

ExchangeServer::~ExchangeServer() { service_->Stop(); }

}  // namespace trawl::be
