#include "fe/session/leader_server.h"

#include <grpcpp/server_builder.h>

#include "core/column/wire.h"
#include "core/net/grpc_security.h"
#include "fe/session/session.h"
#include "fe/session/session_image.h"
#include "proto/leader.grpc.pb.h"

namespace trawl::fe {
namespace {

using Stream = grpc::ServerReaderWriter<wire::LeaderReply, wire::Forwarded>;

// Stands for the follower's client. No statement that is forwarded has rows.
class Follower final : public ResultWriter {
 public:
  Follower(Stream& stream, wire::LeaderReply::Outcome& outcome) : stream_(stream), outcome_(outcome) {}

  bool Retract() override { return !has_read_file_; }
  void Wrote(const olap::WriteReport& report) override { outcome_.set_report(EncodeBatch(report.ToBatch())); }

  void ReadFile(const std::string& name, const FileConsumer& take) override {
    has_read_file_ = true;
    wire::LeaderReply request;
    request.set_wanted_file(name);
    stream_.Write(request);
    wire::Forwarded piece;
    while (stream_.Read(&piece)) {
      if (piece.file_has_ended()) return;
      take(piece.file_bytes());
    }
    Fail(ErrorCode::kCancelled, "The follower stopped before the end of the file");
  }

 private:
  Stream& stream_;
  wire::LeaderReply::Outcome& outcome_;
  bool has_read_file_ = false;
};

}  // namespace

class LeaderServer::Service final : public wire::LeaderService::Service {
 public:
  Service(const Address& address, const Security& security, const Services& services)
      : security_(security), services_(services) {
    grpc::ServerBuilder builder;

    builder.RegisterService(this);
    server_ = StartServer(builder, address, "rpc_port", security);
  }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() override { server_->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(1)); }

  grpc::Status Forward(grpc::ServerContext* context, Stream* stream) override {
    try {
      RequirePass(security_, *context);
    } catch (const Error& error) {
      return {grpc::UNAUTHENTICATED, error.what()};
    }

    wire::LeaderReply reply;
    reply.set_is_ready(true);
    wire::Forwarded request;
    if (!stream->Write(reply) || !stream->Read(&request)) return grpc::Status::CANCELLED;
    wire::LeaderReply::Outcome& outcome = *reply.mutable_outcome();
    try {
      Follower follower(*stream, outcome);
      Run(request, *context, follower, *outcome.mutable_session());
    } catch (const std::exception& exception) {
      const Error error = Error::From(exception);
      outcome.set_error_code(static_cast<int>(error.code()));
      outcome.set_error(error.what());
    }
    stream->Write(reply);
    return grpc::Status::OK;
  }

 private:
  void Run(const wire::Forwarded& request, grpc::ServerContext& context, Follower& follower,
           wire::SessionImage& after) {
    if (const wire::Forwarded::ArrayFields& add = request.array_fields(); request.has_array_fields()) {
      return services_.catalog.AddArrayFields({add.catalog(), add.database(), add.table()},
                                              {add.fields().begin(), add.fields().end()});
    }
    SessionState state;
    ReadImage(request.session(), state);
    Session session(services_, {context.peer(), [&] { return context.IsCancelled(); }, [&] { context.TryCancel(); }},
                    std::move(state), false);
    if (request.has_stream_load()) {
      HttpLoad load{request.stream_load().database(), request.stream_load().table()};
      for (const wire::Forwarded::Header& header : request.stream_load().headers())
        load.headers[header.name()] = header.value();
      session.ExecuteLoad(load, follower);
    } else {
      size_t position = 0;
      session.ExecuteNext(request.sql(), position, false, follower);
    }
    WriteImage(session.state(), after);
  }

  const Security& security_;
  const Services& services_;
  std::unique_ptr<grpc::Server> server_;
};

LeaderServer::LeaderServer(const Address& address, const Security& security, const Services& services)
    : service_(std::make_unique<Service>(address, security, services)) {}

LeaderServer::~LeaderServer() = default;

}  // namespace trawl::fe
