#include "fe/cluster/backend_client.h"

#include <poll.h>
#include <thrift/protocol/TBinaryProtocol.h>

#include <map>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/column/wire.h"
#include "core/rpc/olap_pairs.h"
#include "core/rpc/task_codec.h"
#include "core/rpc/thrift_sockets.h"
#include "thrift/BackendService.h"
#include "thrift/HeartbeatService.h"

namespace trawl::fe {
namespace {

namespace thrift = apache::thrift;

constexpr int kQuickCallMs = 2000;
constexpr int kSlowCallMs = 10'000;
constexpr int kAskPatienceEveryMs = 100;

using Service = wire::BackendServiceClient;
using rpc::FromWire;
using rpc::ToWire;

struct Connection {
  void SetTimeout(int milliseconds) {
    if (std::exchange(timeout_ms, milliseconds) == milliseconds) return;
    socket->setSendTimeout(milliseconds);
    socket->setRecvTimeout(milliseconds);
  }

  rpc::ThriftSocket socket;
  std::shared_ptr<thrift::protocol::TProtocol> protocol;
  int timeout_ms = 0;
};

}  // namespace

class BackendClient::Pool {
 public:
  explicit Pool(const Security& security) : dialer_(security) {}

  // One call, whose connection goes back to the pool once it has been answered.
  template <typename Client = Service>
  class Call {
   public:
    template <typename Send>
    Call(Pool& pool, const Address& address, int timeout_ms, Send send) : pool_(pool), address_(address) {
      Translating([&] {
        connection_ = pool.Borrow(address);
        connection_.SetTimeout(timeout_ms);
        send(client_.emplace(connection_.protocol));
      });
    }

    // Given patience, it waits for as long as that lasts.
    template <typename Receive>
    void Finish(Receive receive, const Patience& patience = nullptr) {
      for (pollfd reply{connection_.socket->getSocketFD(), POLLIN, 0};
           patience && poll(&reply, 1, kAskPatienceEveryMs) == 0;) {
        if (!patience()) Fail(ErrorCode::kBackendLost, "Lost the backend at {}", address_.ToString());
      }
      Translating([&] { receive(*client_); });
      const std::lock_guard lock(pool_.mutex_);
      pool_.idle_[address_.ToString()].push_back(std::move(connection_));
    }

   private:
    template <typename Work>
    void Translating(Work work) {
      try {
        work();
      } catch (const wire::Failure& failure) {
        throw Error(static_cast<ErrorCode>(failure.code), failure.message);
      } catch (const thrift::TException& error) {
        Fail(ErrorCode::kBackendLost, "No answer from the backend at {}: {}", address_.ToString(), error.what());
      }
    }

    Pool& pool_;
    const Address address_;
    Connection connection_;
    std::optional<Client> client_;
  };

  template <typename Client, typename Whole>
  void Use(const Address& address, int timeout_ms, Whole call) {
    Call<Client>(*this, address, timeout_ms, call).Finish([](Client&) {});
  }

  // For a call that may take any time.
  template <typename Send, typename Receive>
  void Await(const Address& address, const Patience& patience, Send send, Receive receive) {
    Call<>(*this, address, kSlowCallMs, send).Finish(receive, patience);
  }

  // All are sent before any is awaited, and all are awaited before a failure is thrown.
  template <typename Send, typename Receive>
  void AskEach(const std::vector<Address>& addresses, int timeout_ms, Send send, Receive receive,
               const std::vector<Patience>& patiences = {}) {
    std::vector<std::optional<Call<>>> calls(addresses.size());
    std::vector<DeferredFailure> failures(addresses.size());
    for (size_t i = 0; i < calls.size(); ++i)
      failures[i].Try(
          [&] { calls[i].emplace(*this, addresses[i], timeout_ms, [&](Service& client) { send(i, client); }); });
    for (size_t i = 0; i < calls.size(); ++i)
      failures[i].Try([&] {
        calls[i]->Finish([&](Service& client) { receive(i, client); }, patiences.empty() ? nullptr : patiences[i]);
      });
    for (const DeferredFailure& failure : failures) failure.Rethrow();
  }

 private:
  Connection Borrow(const Address& address) {
    std::unique_lock lock(mutex_);
    for (std::vector<Connection>& idle = idle_[address.ToString()]; !idle.empty();) {
      Connection connection = std::move(idle.back());
      idle.pop_back();
      pollfd closed{connection.socket->getSocketFD(), POLLIN, 0};  // an idle one is readable only at its end
      if (poll(&closed, 1, 0) == 0) return connection;
    }
    lock.unlock();
    const auto [socket, transport] = dialer_.Connect(address, kQuickCallMs);
    return {socket, std::make_shared<thrift::protocol::TBinaryProtocol>(transport)};
  }

  const rpc::ThriftDialer dialer_;

  std::mutex mutex_;
  std::map<std::string, std::vector<Connection>> idle_;  // guarded by mutex_
};

BackendClient::BackendClient(const Security& security)
    : pool_(std::make_unique<Pool>(security)), frontend_(static_cast<int64_t>(RandomBits() | 1)) {
  thrift::GlobalOutput.setOutputFunction([](const char*) {});  // its exceptions say the same
}

BackendClient::~BackendClient() = default;

rpc::BackendStatus BackendClient::Beat(const Address& heartbeat, const std::vector<std::string>& query_ids,
                                       std::chrono::milliseconds timeout) {
  wire::BackendStatus status;
  pool_->Use<wire::HeartbeatServiceClient>(heartbeat, static_cast<int>(timeout.count()),
                                           [&](auto& client) { client.Beat(status, frontend_, query_ids); });
  return rpc::FromWire<rpc::BackendStatus>(status);
}

std::vector<std::optional<plan::EarlyResult>> BackendClient::StartTasks(
    const std::vector<Address>& backends, const plan::Task& task,
    const std::vector<const plan::Assignment*>& assignments, const std::vector<Patience>& patiences) {
  wire::Task sent = rpc::EncodeTask(task);
  sent.frontend = frontend_;
  std::vector<std::optional<plan::EarlyResult>> results(backends.size());
  const auto send = [&](size_t i, Service& client) {
    sent.assignment = rpc::EncodeAssignment(*assignments[i]);
    client.send_StartTask(sent);
  };
  const auto receive = [&](size_t i, Service& client) {
    std::vector<wire::EarlyResult> result;
    client.recv_StartTask(result);
    rpc::Decoder()(results[i], result);
  };
  pool_->AskEach(backends, kSlowCallMs, send, receive, patiences);
  return results;
}

void BackendClient::Feed(const Address& backend, const std::string& query_id, const load::Chunk& chunk,
                         const Patience& patience) {
  pool_->Await(
      backend, patience,
      [&](Service& client) { client.send_Feed(query_id, chunk.number, chunk.first_line, chunk.text); },
      [](Service& client) { client.recv_Feed(); });
}

void BackendClient::EndFeed(const Address& backend, const std::string& query_id) {
  pool_->Use<Service>(backend, kSlowCallMs, [&](Service& client) { client.EndFeed(query_id); });
}

void BackendClient::CloseQuery(const std::vector<Address>& backends, const std::string& query_id,
                               const std::function<void(size_t, Profile)>& take) {
  const auto send = [&](size_t, Service& client) { client.send_CloseQuery(query_id); };
  pool_->AskEach(backends, kQuickCallMs, send, [&](size_t i, Service& client) {
    std::map<int32_t, std::map<std::string, int64_t>> profile;
    client.recv_CloseQuery(profile);
    take(i, FromWire<Profile>(profile));
  });
}

Profile BackendClient::ReadProfile(const Address& backend, const std::string& query_id) {
  std::map<int32_t, std::map<std::string, int64_t>> profile;
  pool_->Use<Service>(backend, kQuickCallMs, [&](Service& client) { client.ReadProfile(profile, query_id); });
  return FromWire<Profile>(profile);
}

std::vector<olap::ReplicaStatus> BackendClient::ListReplicas(const Address& backend, int64_t cluster) {
  std::vector<wire::ReplicaStatus> replicas;
  pool_->Use<Service>(backend, kQuickCallMs, [&](Service& client) { client.ListReplicas(replicas, cluster); });
  return FromWire<std::vector<olap::ReplicaStatus>>(replicas);
}

void BackendClient::CreateReplicas(const Address& backend, int64_t cluster, const Ids& tablets,
                                   const olap::Schema& schema, const Patience& patience) {
  pool_->Await(
      backend, patience, [&](Service& client) { client.send_CreateReplicas(cluster, tablets, schema.Encode()); },
      [](Service& client) { client.recv_CreateReplicas(); });
}

void BackendClient::RaiseFence(const Address& backend, int64_t cluster, int64_t id) {
  pool_->Use<Service>(backend, kSlowCallMs, [&](Service& client) { client.RaiseFence(cluster, id); });
}

void BackendClient::DropReplicas(const Address& backend, int64_t cluster, const Ids& tablets, int64_t decided_at) {
  pool_->Use<Service>(backend, kSlowCallMs,
                      [&](Service& client) { client.DropReplicas(cluster, tablets, decided_at); });
}

void BackendClient::SetSchema(const Address& backend, const Ids& tablets, const olap::Schema& schema,
                              const Patience& patience) {
  pool_->Await(
      backend, patience, [&](Service& client) { client.send_SetSchema(tablets, schema.Encode(), patience != nullptr); },
      [](Service& client) { client.recv_SetSchema(); });
}

olap::CopyResult BackendClient::CopyReplica(const Address& backend, int64_t cluster, const olap::TabletVersion& wanted,
                                            const Address& source, const Patience& patience) {
  wire::CopyResult result;
  pool_->Await(
      backend, patience,
      [&](Service& client) {
        client.send_CopyReplica(cluster, ToWire<wire::TabletVersion>(wanted), ToWire<wire::Address>(source));
      },
      [&](Service& client) { client.recv_CopyReplica(result); });
  return FromWire<olap::CopyResult>(result);
}

olap::CommitResult BackendClient::CommitWrite(const Address& backend, const olap::Commit& commit,
                                              const Patience& patience) {
  wire::CommitResult result;
  pool_->Await(
      backend, patience, [&](Service& client) { client.send_CommitWrite(ToWire<wire::Commit>(commit)); },
      [&](Service& client) { client.recv_CommitWrite(result); });
  return FromWire<olap::CommitResult>(result);
}

void BackendClient::DiscardWrite(const Address& backend, const std::string& query_id) {
  pool_->Use<Service>(backend, kQuickCallMs, [&](Service& client) { client.DiscardWrite(query_id); });
}

void BackendClient::Settle(const Address& backend, const std::vector<olap::Verdict>& verdicts) {
  pool_->Use<Service>(backend, kSlowCallMs,
                      [&](Service& client) { client.Settle(ToWire<std::vector<wire::Verdict>>(verdicts)); });
}

Batch BackendClient::DescribeCache(const Address& backend) {
  std::string batch;
  pool_->Use<Service>(backend, kSlowCallMs, [&](Service& client) { client.DescribeCache(batch); });
  return DecodeBatch(batch);
}

Batch BackendClient::Sample(const Address& backend, const Ids& tablets, const std::vector<olap::Field>& fields,
                            int rows) {
  std::string batch;
  pool_->Use<Service>(backend, kSlowCallMs, [&](Service& client) {
    client.Sample(batch, tablets, ToWire<std::vector<wire::StoredField>>(fields), rows);
  });
  return DecodeBatch(batch);
}

}  // namespace trawl::fe
