#include "core/base/daemon.h"
#include "fe/http/http_server.h"
#include "fe/journal/file_journal.h"
#include "fe/mysql/server.h"

namespace trawl::fe {
namespace {

struct Options {
  std::string host = "127.0.0.1";
  int query_port = 9030;
  int http_port = 8030;
  std::string meta_dir = "meta";
  int max_connections = 1024;
  int sync_interval_seconds = 10;
  int http_timeout_ms = 120'000;
};

void Serve(const Options& options) {
  CatalogStore catalog(std::make_unique<FileJournal>(options.meta_dir));
  BackendClient backends;
  Membership membership(catalog, backends);
  MetadataSync sync(catalog, std::chrono::seconds(options.sync_interval_seconds), options.http_timeout_ms);
  Coordinator coordinator(membership, backends);
  OlapCluster olap(catalog, membership, backends);
  ProcessList processes;
  const Services services{catalog, sync, membership, backends, coordinator, olap, processes};
  const mysql::Server server({options.host, options.query_port}, options.max_connections, services);
  const HttpServer http({options.host, options.http_port}, services);
  ServeUntilStopped({options.host, options.query_port});
}

}  // namespace
}  // namespace trawl::fe

int main(int argc, char** argv) {
  trawl::fe::Options options;
  return trawl::RunDaemon(
      "fe", argc, argv,
      {
          {"bind_address", &options.host, "The address to listen on"},
          {"query_port", &options.query_port, "The port for MySQL clients", 1, 65535},
          {"http_port", &options.http_port, "The port for Stream Load", 1, 65535},
          {"meta_dir", &options.meta_dir, "Folder of the edit log and the image"},
          {"qe_max_connection", &options.max_connections, "Clients connected at once"},
          {"es_state_sync_interval_second", &options.sync_interval_seconds, "Time between metadata syncs"},
          {"es_http_timeout_ms", &options.http_timeout_ms, "How long one request to a search server may take"},
      },
      [&] { trawl::fe::Serve(options); });
}
