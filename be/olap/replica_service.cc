#include "be/olap/replica_service.h"

#include "core/base/text.h"
#include "core/base/thread_pool.h"
#include "core/net/grpc_security.h"
#include "core/rpc/completion_loop.h"
#include "proto/replica.grpc.pb.h"

namespace trawl::be {
namespace {

using Stubs = wire::ReplicaService::AsyncService;

constexpr int kDiskThreads = 4;

class ReplicaService final : public rpc::AsyncService {
 public:
  ReplicaService(TabletStore& store, const Security& security) : store_(store), security_(security) {}

  grpc::Service& service() override { return stubs_; }

  void Start(grpc::ServerCompletionQueue& queue) override {
    queue_ = &queue;
    Accept(&Stubs::RequestStage, &ReplicaService::Stage);
    Accept(&Stubs::RequestDescribe, &ReplicaService::Describe);
    Accept(&Stubs::RequestReadBlob, &ReplicaService::ReadBlob);
  }

 private:
  template <typename Await, typename Request>
  void Accept(Await await, std::string (ReplicaService::*answer)(const Request&)) {
    struct Call {
      grpc::ServerContext context;
      Request request;
      grpc::ServerAsyncResponseWriter<wire::BytesReply> writer{&context};
    };
    const auto call = std::make_shared<Call>();
    const auto serve = [=, this] {
      wire::BytesReply reply;
      grpc::Status status;
      try {
        RequirePass(security_, call->context);
        reply.set_data((this->*answer)(call->request));
      } catch (const std::exception& error) {
        status = {grpc::StatusCode::UNKNOWN, Abbreviate(error.what(), 1000)};
      }
      call->writer.Finish(reply, status, rpc::Tag([call](bool) {}));
    };
    (stubs_.*await)(&call->context, &call->request, &call->writer, queue_, queue_, rpc::Tag([=, this](bool ok) {
      const std::lock_guard lock(mutex_);
      if (!ok || !pool_) return;
      Accept(await, answer);
      pool_->Submit(serve);
    }));
  }

  void Stop() override {
    std::unique_lock lock(mutex_);
    const std::unique_ptr<ThreadPool> draining = std::move(pool_);
    lock.unlock();
  }

  std::string Stage(const wire::StageRequest& request) {
    store_.Stage(request.query_id(), request.tablet(), request.deletes(), request.blob(), request.segment());
    return "";
  }

  std::string Describe(const wire::CopyRequest& request) {
    const TabletPtr tablet = store_.Get(request.tablet());
    const VersionPtr version = tablet->At(request.version());
    store_.staging().Pin(request.copy_id(), version);
    return Manifest{tablet->manifest().schema, version}.Encode();
  }

  std::string ReadBlob(const wire::CopyRequest& request) {
    store_.staging().Renew({&request.copy_id(), 1});
    const BlobPtr blob = store_.blobs().Find(request.blob());
    if (!blob || request.offset() > blob->size() || request.size() > blob->size() - request.offset())
      Fail(ErrorCode::kOther, "It no longer has blob {}", Abbreviate(request.blob()));
    // Damage must not spread. What is not a file is guarded by the database's checksums.
    if (request.offset() == 0 && blob->is_file()) Segment(blob).Verify();
    return blob->Read(request.offset(), request.size());
  }

  TabletStore& store_;
  const Security& security_;
  Stubs stubs_;
  grpc::ServerCompletionQueue* queue_ = nullptr;
  std::mutex mutex_;
  std::unique_ptr<ThreadPool> pool_ =
      std::make_unique<ThreadPool>(kDiskThreads);  // guarded by mutex_; null once stopped
};

}  // namespace

std::unique_ptr<rpc::AsyncService> MakeReplicaService(TabletStore& store, const Security& security) {
  return std::make_unique<ReplicaService>(store, security);
}

}  // namespace trawl::be
