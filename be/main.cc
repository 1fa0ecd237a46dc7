#include <algorithm>
#include <thread>

#include "be/exchange/exchange_service.h"
#include "be/olap/replica_service.h"
#include "be/service/data_server.h"
#include "be/service/metrics.h"
#include "be/service/thrift_services.h"
#include "be/storage/upkeep.h"
#include "core/base/daemon.h"
#include "core/base/version.h"

namespace trawl::be {
namespace {

constexpr int kLeastOpenFiles = 1024;

struct Options {
  std::string host = "127.0.0.1";
  int heartbeat_port = 9050;
  int be_port = 9060;
  int brpc_port = 8060;
  int http_port = 8040;
  int workers = 0;
  std::string storage_root = "storage";
  int cache_megabytes = 1024;
  int max_requests_per_node = 8;
  int max_contexts_per_node = 32;
  ResourceOptions resources;
  SecurityOptions security;
};

void Serve(const Options& options) {
  const int workers =
      options.workers > 0 ? options.workers : static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
  RequireOpenFiles(kLeastOpenFiles, "");
  const Security security = options.security.Open(options.host);
  const std::unique_ptr<TlsAcceptor> tls = TlsAcceptor::For(security);
  ColumnCache cache(static_cast<size_t>(options.cache_megabytes) << 20);
  TabletStore store(options.storage_root, cache, workers);
  const Upkeep upkeep(store);
  ReplicaClient peers(security);
  const OlapServices olap{store, peers};
  EsServices es(cache, options.max_requests_per_node, options.max_contexts_per_node);
  rpc::ExchangeClient exchange(security);
  Scheduler scheduler(workers);
  QueryRunner runner(options.resources.Open(static_cast<int64_t>(cache.budget())), scheduler, exchange, es, olap);
  const auto streams = MakeExchangeService(std::bind_front(&QueryRunner::ClaimStream, &runner), security);
  const auto replicas = MakeReplicaService(store, security);
  const DataServer data({options.host, options.brpc_port}, security, {streams.get(), replicas.get()});
  const rpc::BackendStatus status{std::string(kVersion), options.be_port,
                                  options.brpc_port,     workers,
                                  std::time(nullptr),    static_cast<int64_t>(cache.budget()),
                                  options.workers == 0};
  const ThriftServices control({options.host, options.heartbeat_port}, security, status, runner, olap);
  const auto monitor = [&](const HttpRequest& request, HttpReply& reply) {
    ServeMonitoring(request, reply, [&] { return CollectMetrics(runner, store); });
  };
  const TcpServer http({options.host, options.http_port}, HttpProtocol("be_http_port", tls.get(), monitor));
  ServeUntilStopped({options.host, options.heartbeat_port});
  store.Interrupt();
  runner.ShutDown();
  scheduler.Drain();
}

}  // namespace
}  // namespace trawl::be

int main(int argc, char** argv) {
  trawl::be::Options options;
  return trawl::RunDaemon(
      "be", argc, argv,
      options.security.AddedTo(options.resources.AddedTo({
          {"bind_address", &options.host, "The address to listen on"},
          {"heartbeat_service_port", &options.heartbeat_port, "The port that ADD BACKEND names", 1, 65535},
          {"be_port", &options.be_port, "The port for plan fragments", 1, 65535},
          {"brpc_port", &options.brpc_port, "The port for batches of rows", 1, 65535},
          {"be_http_port", &options.http_port, "The port for health and metrics", 1, 65535},
          {"storage_root_path", &options.storage_root, "Folder of the tablets"},
          {"column_cache_megabytes", &options.cache_megabytes, "Memory for OLAP pages and the columns of indices", 0},
          {"worker_threads", &options.workers,
           "Threads that run queries; 0 to share the cores with the other backends here", 0, 1024},
          {"es_max_requests_per_node", &options.max_requests_per_node, "Requests in flight to one search node"},
          {"es_max_contexts_per_node", &options.max_contexts_per_node, "Scrolls and points in time open on one node"},
      })),
      [&] { trawl::be::Serve(options); });
}
