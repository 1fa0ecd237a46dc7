#include "be/service/thrift_services.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/server/TThreadedServer.h>

#include <future>
#include <map>

#include "be/service/backend_handler.h"
#include "core/rpc/olap_pairs.h"
#include "core/rpc/thrift_sockets.h"
#include "thrift/BackendService.h"
#include "thrift/HeartbeatService.h"

namespace trawl::be {
namespace {

namespace thrift = apache::thrift;

// Each connection has a handler of its own, for as long as it is open.
class HeartbeatHandler final : public wire::HeartbeatServiceIf {
 public:
  HeartbeatHandler(rpc::BackendStatus status, QueryRunner& runner) : status_(std::move(status)), runner_(runner) {}

  HeartbeatHandler(const HeartbeatHandler&) = delete;
  HeartbeatHandler& operator=(const HeartbeatHandler&) = delete;
  ~HeartbeatHandler() override { runner_.Doubt(frontend_); }

  void Beat(wire::BackendStatus& reply, int64_t frontend, const std::vector<std::string>& query_ids) override {
    frontend_ = frontend;
    runner_.Renew(query_ids);
    reply = rpc::ToWire<wire::BackendStatus>(status_);
    reply.running_queries = runner_.running_queries();
  }

 private:
  const rpc::BackendStatus status_;
  QueryRunner& runner_;
  int64_t frontend_ = 0;
};

struct Processors final : thrift::TProcessorFactory {
  Processors(std::function<std::shared_ptr<thrift::TProcessor>()> make, const Security& security)
      : make(std::move(make)), security(security) {}
  std::shared_ptr<thrift::TProcessor> getProcessor(const thrift::TConnectionInfo& connection) override {
    return rpc::Guarded(make(), connection, security);
  }

  const std::function<std::shared_ptr<thrift::TProcessor>()> make;
  const Security& security;
};

struct BufferedTransports final : thrift::transport::TTransportFactory {
  rpc::ThriftTransport getTransport(rpc::ThriftTransport socket) override { return rpc::Buffered(socket); }
};

struct ListenSignal final : thrift::server::TServerEventHandler {
  void preServe() override { is_listening.set_value(); }
  std::promise<void> is_listening;
};

}  // namespace

class ThriftServices::Server {
 public:
  Server(const Address& address, std::string_view setting, const Security& security,
         std::function<std::shared_ptr<thrift::TProcessor>()> make_processor)
      : server_(std::make_shared<Processors>(std::move(make_processor), security),
                rpc::ThriftListener(address, security), std::make_shared<BufferedTransports>(),
                std::make_shared<thrift::protocol::TBinaryProtocolFactory>()) {
    const auto signal = std::make_shared<ListenSignal>();
    std::future<void> is_listening = signal->is_listening.get_future();
    server_.setServerEventHandler(signal);
    thread_ = std::jthread([this, signal] {
      try {
        server_.serve();
      } catch (const thrift::TException&) {
        signal->is_listening.set_exception(std::current_exception());
      }
    });
    try {
      is_listening.get();
    } catch (const thrift::TException& error) {
      Fail(ErrorCode::kOther, "cannot listen on {} ({}); set another {}", address.ToString(), error.what(), setting);
    }
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { server_.stop(); }

 private:
  thrift::server::TThreadedServer server_;
  std::jthread thread_;
};

ThriftServices::ThriftServices(const Address& heartbeat, const Security& security, const rpc::BackendStatus& status,
                               QueryRunner& runner, const OlapServices& olap) {
  thrift::GlobalOutput.setOutputFunction([](const char* message) { LogInfo("Thrift: {}", message); });
  backend_ = std::make_unique<Server>(Address{heartbeat.host, status.be_port}, "be_port", security, [&runner, olap] {
    return std::make_shared<wire::BackendServiceProcessor>(MakeBackendHandler(runner, olap));
  });
  heartbeat_ = std::make_unique<Server>(heartbeat, "heartbeat_service_port", security, [&runner, status] {
    return std::make_shared<wire::HeartbeatServiceProcessor>(std::make_shared<HeartbeatHandler>(status, runner));
  });
}

ThriftServices::~ThriftServices() = default;

}  // namespace trawl::be
