#include "fe/cluster/backend_client.h"

#include <poll.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <map>

#include "core/base/error.h"
#include "core/column/wire.h"
#include "core/rpc/olap_pairs.h"
#include "core/rpc/task_codec.h"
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
  std::shared_ptr<thrift::transport::TSocket> socket;
  std::shared_ptr<thrift::protocol::TProtocol> protocol;
};

Connection Connect(const Address& address) {
  const auto socket = std::make_shared<thrift::transport::TSocket>(address.host, address.port);
  socket->setConnTimeout(kQuickCallMs);
  socket->open();
  return {socket, std::make_shared<thrift::protocol::TBinaryProtocol>(
                      std::make_shared<thrift::transport::TBufferedTransport>(socket))};
}

}  // namespace

class BackendClient::Pool {
 public:
  template <typename Client, typename Call>
  void Use(const Address& address, int timeout_ms, Call call) {
    try {
      Connection connection = Borrow(address);
      connection.socket->setSendTimeout(timeout_ms);
      connection.socket->setRecvTimeout(timeout_ms);
      Client client(connection.protocol);
      if constexpr (std::is_invocable_v<Call, Client&, int>) {
        call(client, connection.socket->getSocketFD());
      } else {
        call(client);
      }
      const std::lock_guard lock(mutex_);
      idle_[address.ToString()].push_back(std::move(connection));
    } catch (const wire::Failure& failure) {
      throw Error(static_cast<ErrorCode>(failure.code), failure.message);
    } catch (const thrift::TException& error) {
      Fail(ErrorCode::kBackendLost, "No answer from the backend at {}: {}", address.ToString(), error.what());
    }
  }

  // For a call that may take any time.
  template <typename Send, typename Receive>
  void Await(const Address& address, const Patience& patience, Send send, Receive receive) {
    Use<Service>(address, kSlowCallMs, [&](Service& client, int socket) {
      send(client);
      for (pollfd reply{socket, POLLIN, 0}; patience && poll(&reply, 1, kAskPatienceEveryMs) == 0;) {
        if (!patience()) Fail(ErrorCode::kBackendLost, "Lost the backend at {}", address.ToString());
      }
      receive(client);
    });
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
    return Connect(address);
  }

  std::mutex mutex_;
  std::map<std::string, std::vector<Connection>> idle_;  // guarded by mutex_
};

BackendClient::BackendClient() : pool_(std::make_unique<Pool>()) {
  thrift::GlobalOutput.setOutputFunction([](const char*) {});  // its exceptions say the same
}

BackendClient::~BackendClient() = default;

rpc::BackendStatus BackendClient::Beat(const Address& heartbeat, const std::vector<std::string>& query_ids) {
  wire::BackendStatus status;
  pool_->Use<wire::HeartbeatServiceClient>(heartbeat, kQuickCallMs,
                                           [&](auto& client) { client.Beat(status, query_ids); });
  return {status.version, status.be_port, status.brpc_port, status.workers, status.start_time, status.running_queries};
}

void BackendClient::StartTask(const Address& backend, const plan::Task& task) {
  pool_->Use<wire::BackendServiceClient>(backend, kSlowCallMs,
                                         [&](auto& client) { client.StartTask(rpc::EncodeTask(task)); });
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

Profile BackendClient::CloseQuery(const Address& backend, const std::string& query_id) {
  std::map<int32_t, std::map<std::string, int64_t>> sent;
  pool_->Use<wire::BackendServiceClient>(backend, kQuickCallMs,
                                         [&](auto& client) { client.CloseQuery(sent, query_id); });
  Profile profile;
  for (const auto& [node, counters] : sent) profile[node] = {counters.begin(), counters.end()};
  return profile;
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

void BackendClient::DropReplicas(const Address& backend, int64_t cluster, const Ids& tablets) {
  pool_->Use<Service>(backend, kSlowCallMs, [&](Service& client) { client.DropReplicas(cluster, tablets); });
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

Batch BackendClient::Sample(const Address& backend, const Ids& tablets, const std::vector<olap::Field>& fields,
                            int rows) {
  std::string batch;
  pool_->Use<Service>(backend, kSlowCallMs, [&](Service& client) {
    client.Sample(batch, tablets, ToWire<std::vector<wire::StoredField>>(fields), rows);
  });
  return DecodeBatch(batch);
}

}  // namespace trawl::fe
