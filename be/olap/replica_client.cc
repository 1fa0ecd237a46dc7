#include "be/olap/replica_client.h"

#include <algorithm>

#include "core/rpc/channels.h"
#include "proto/replica.grpc.pb.h"

namespace trawl::be {
namespace {

using Stub = wire::ReplicaService::Stub;

constexpr size_t kPieceBytes = size_t{4} << 20;

// A backend that hangs holds a write up for no longer than this.
std::chrono::milliseconds PatienceFor(size_t bytes) { return std::chrono::milliseconds(5000 + bytes / 1000); }

template <typename Request, typename Start>
Future<ReplicaClient::Reply> Call(rpc::Channels& channels, const Address& backend, Start start, const Request& request,
                                  size_t bytes) {
  struct State {
    grpc::ClientContext context;
    std::unique_ptr<grpc::ClientAsyncResponseReader<wire::BytesReply>> reader;
    wire::BytesReply reply;
    grpc::Status status;
  };
  const std::shared_ptr<State> state = channels.MakeCall<State>();
  channels.Authorize(state->context);
  state->context.set_deadline(std::chrono::system_clock::now() + PatienceFor(bytes));
  state->reader = (Stub(channels.To(backend)).*start)(&state->context, request, &channels.queue());
  Future<ReplicaClient::Reply> result;
  state->reader->Finish(&state->reply, &state->status, rpc::Tag([state, result, backend](bool) {
    if (state->status.ok()) return result.Set({std::move(*state->reply.mutable_data())});
    result.Set({"", Error(ErrorCode::kBackendLost, fmt::format("The backend at {} failed: {}", backend.ToString(),
                                                               state->status.error_message()))});
  }));
  return result;
}

}  // namespace

ReplicaClient::ReplicaClient(const Security& security) : channels_(std::make_unique<rpc::Channels>(security)) {}

ReplicaClient::~ReplicaClient() = default;

Future<ReplicaClient::Reply> ReplicaClient::Stage(const Address& backend, const Segment& segment) {
  wire::StageRequest request;
  request.set_query_id(segment.query_id);
  request.set_tablet(segment.tablet);
  request.set_blob(segment.blob);
  request.set_deletes(segment.deletes);
  request.set_segment(segment.bytes);
  return Call(*channels_, backend, &Stub::AsyncStage, request, segment.bytes.size());
}

olap::CopyResult ReplicaClient::Copy(const Address& source, const olap::TabletVersion& wanted, TabletStore& store) {
  wire::CopyRequest request;
  request.set_copy_id(BlobStore::NewId());
  request.set_tablet(wanted.tablet);
  request.set_version(wanted.version);
  const auto ask = [&](auto start, size_t bytes) {
    Reply reply = Call(*channels_, source, start, request, bytes).Take();
    if (reply.failure) throw Error(*reply.failure);
    return std::move(reply.data);
  };

  int64_t copied_bytes = 0;
  Manifest manifest = Manifest::Decode(ask(&Stub::AsyncDescribe, 0), [&](const std::string& id, size_t size) {
    BlobPtr held = store.blobs().Find(id);
    if (held && !held->is_damaged()) return held;
    BlobStore::Writer writer(store.blobs(), id, held && held->is_file());
    request.set_blob(id);
    for (size_t offset = 0; offset < size; offset += kPieceBytes) {
      request.set_offset(offset);
      request.set_size(std::min(kPieceBytes, size - offset));
      writer.Append(ask(&Stub::AsyncReadBlob, offset == 0 ? size : request.size()));
    }
    copied_bytes += static_cast<int64_t>(size);
    return writer.Finish();
  });
  return {store.Install(wanted.tablet, std::move(manifest)), copied_bytes};
}

}  // namespace trawl::be
