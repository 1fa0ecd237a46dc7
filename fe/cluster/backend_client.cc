#include "fe/cluster/backend_client.h"

#include <poll.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TBufferTransports.h>
#include <thrift/transport/TSocket.h>

#include <map>

#include "core/base/error.h"
#include "core/rpc/task_codec.h"
#include "thrift/BackendService.h"
#include "thrift/HeartbeatService.h"

namespace trawl::fe {
namespace {

namespace thrift = apache::thrift;

constexpr int kQuickCallMs = 2000;
constexpr int kStartTaskMs = 10'000;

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
      call(client);
      const std::lock_guard lock(mutex_);
      idle_[address.ToString()].push_back(std::move(connection));
    } catch (const wire::Failure& failure) {
      throw Error(static_cast<ErrorCode>(failure.code), failure.message);
    } catch (const thrift::TException& error) {
      Fail(ErrorCode::kBackendLost, "No answer from the backend at {}: {}", address.ToString(), error.what());
    }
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
  pool_->Use<wire::BackendServiceClient>(backend, kStartTaskMs,
                                         [&](auto& client) { client.StartTask(rpc::EncodeTask(task)); });
}

Profile BackendClient::CloseQuery(const Address& backend, const std::string& query_id) {
  std::map<int32_t, std::map<std::string, int64_t>> sent;
  pool_->Use<wire::BackendServiceClient>(backend, kQuickCallMs,
                                         [&](auto& client) { client.CloseQuery(sent, query_id); });
  Profile profile;
  for (const auto& [node, counters] : sent) profile[node] = {counters.begin(), counters.end()};
  return profile;
}

}  // namespace trawl::fe
