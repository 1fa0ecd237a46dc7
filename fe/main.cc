#include "core/base/daemon.h"
#include "core/base/secrets.h"
#include "core/base/version.h"
#include "fe/catalog/meta_folder.h"
#include "fe/http/routes.h"
#include "fe/mysql/connection.h"
#include "fe/session/leader_server.h"

namespace trawl::fe {
namespace {

// Beside those of its MySQL clients.
constexpr int kOwnOpenFiles = 512;

struct Options {
  std::string host = "127.0.0.1";
  std::string advertised_host;
  int query_port = 9030;
  int http_port = 8030;
  int rpc_port = 9020;
  std::string meta_dir = "meta";
  std::string etcd_endpoints;
  std::string etcd_prefix = "/trawl";
  int max_connections = 1024;
  int max_running_queries = 64;
  int max_scanned_documents = 0;
  int repair_delay_seconds = 120;
  int sync_interval_seconds = 10;
  int http_timeout_ms = 120'000;
  int slow_query_ms = 5000;
  bool requires_tls = false;
  std::string root_password_file;
  ResourceOptions resources;
  SecurityOptions security;
};

Frontend SelfOf(const Options& options) {
  const std::string& host = options.advertised_host.empty() ? options.host : options.advertised_host;
  if (!options.etcd_endpoints.empty() && (host == "0.0.0.0" || host == "::"))
    Fail(ErrorCode::kOther, "other frontends cannot reach this one at {}; set advertise_address", host);
  return {{host, options.rpc_port}, options.query_port, options.http_port, std::string(kVersion)};
}

void Serve(const Options& options) {
  RequireOpenFiles(options.max_connections + kOwnOpenFiles, ", or lower qe_max_connection");
  const Security security = options.security.Open(options.host);
  const std::unique_ptr<TlsAcceptor> tls = TlsAcceptor::For(security);
  if (options.requires_tls && !tls) Fail(ErrorCode::kOther, "require_secure_transport needs a tls_certificate_file");
  const std::string root_password =
      options.root_password_file.empty() ? "" : ReadSecretFile(options.root_password_file, "root_password_file");
  const Frontend self = SelfOf(options);
  std::unique_ptr<EtcdClient> etcd;
  std::unique_ptr<Election> election;
  if (!options.etcd_endpoints.empty()) {
    etcd = std::make_unique<EtcdClient>(options.etcd_endpoints, options.etcd_prefix, security);
    election = std::make_unique<Election>(*etcd, self);
  }
  CatalogStore catalog(etcd ? OpenInEtcd(options.meta_dir, *etcd, *election) : OpenInFolder(options.meta_dir));
  BackendClient backends(security);
  Membership membership(catalog, backends);
  Frontends frontends(self, election.get(), catalog, membership);
  LeaderClient leader(frontends, catalog, security);
  MetadataSync sync(catalog, std::chrono::seconds(options.sync_interval_seconds), options.http_timeout_ms);
  Coordinator coordinator(membership, backends, security);
  OlapCluster olap(catalog, membership, backends, std::chrono::seconds(options.repair_delay_seconds));
  QueryQueue queue(options.max_running_queries);
  ProcessList processes;
  QueryLog log(options.slow_query_ms);
  const Services services{catalog,
                          sync,
                          membership,
                          frontends,
                          leader,
                          backends,
                          coordinator,
                          olap,
                          processes,
                          queue,
                          log,
                          options.resources.Open(),
                          options.max_scanned_documents};

  std::optional<LeaderServer> followers;
  if (etcd) followers.emplace(Address{options.host, options.rpc_port}, security, services);
  const TcpServer mysql({options.host, options.query_port},
                        mysql::Protocol(options.max_connections, {tls.get(), options.requires_tls}, services));
  const TcpServer http({options.host, options.http_port}, HttpProtocol("http_port", tls.get(), HttpRoutes(services)));
  frontends.Join();  // last, so that one which cannot listen never leads
  if (!root_password.empty()) SetRootPassword(root_password, services);
  ServeUntilStopped({options.host, options.query_port});
}

}  // namespace
}  // namespace trawl::fe

int main(int argc, char** argv) {
  trawl::fe::Options options;
  return trawl::RunDaemon(
      "fe", argc, argv,
      options.security.AddedTo(options.resources.AddedTo({
          {"bind_address", &options.host, "The address to listen on"},
          {"advertise_address", &options.advertised_host,
           "Where other frontends reach this one, if not at bind_address"},
          {"query_port", &options.query_port, "The port for MySQL clients", 1, 65535},
          {"http_port", &options.http_port, "The port for the console, queries, loads and metrics", 1, 65535},
          {"rpc_port", &options.rpc_port, "The port for other frontends", 1, 65535},
          {"meta_dir", &options.meta_dir, "Folder of the edit log and the image"},
          {"etcd_endpoints", &options.etcd_endpoints, "For several frontends: etcd's host:port, with commas between"},
          {"etcd_prefix", &options.etcd_prefix, "Under which this cluster's keys are in etcd"},
          {"root_password_file", &options.root_password_file, "Holds the password that root is given at each start"},
          {"require_secure_transport", &options.requires_tls, "Whether MySQL clients must use TLS"},
          {"qe_slow_log_ms", &options.slow_query_ms, "From which a statement goes to the slow log; 0 for none", 0},
          {"qe_max_connection", &options.max_connections, "Clients connected at once"},
          {"max_running_queries", &options.max_running_queries, "Queries and writes that run at once; others wait"},
          {"es_max_scanned_documents", &options.max_scanned_documents, "That one query may scan; 0 for any", 0,
           INT32_MAX},
          {"tablet_repair_delay_seconds", &options.repair_delay_seconds,
           "After which a dead backend's replicas are rebuilt elsewhere"},
          {"es_state_sync_interval_second", &options.sync_interval_seconds, "Time between metadata syncs"},
          {"es_http_timeout_ms", &options.http_timeout_ms, "How long one request to a search server may take"},
      })),
      [&] { trawl::fe::Serve(options); });
}
