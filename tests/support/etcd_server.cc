#include "tests/support/etcd_server.h"

#include "core/base/error.h"

namespace trawl::test {
namespace {

Daemon EtcdIn(const TempDir& dir, bool uses_tls) {
  const Address address{"127.0.0.1", FreePort()};
  const std::string clients = (uses_tls ? "https://" : "http://") + address.ToString();
  const std::string peers = fmt::format("http://127.0.0.1:{}", FreePort());
  return {{"etcd", "--data-dir", dir / "data", "--listen-client-urls", clients, "--advertise-client-urls", clients,
           "--listen-peer-urls", peers, "--initial-advertise-peer-urls", peers, "--initial-cluster", "default=" + peers,
           "--heartbeat-interval", "20", "--election-timeout", "200"},
          address,
          dir / "log",
          uses_tls ? "serving client requests" : "serving insecure client requests"};
}

}  // namespace

EtcdServer::EtcdServer(const Flags& tls_flags) : daemon_(EtcdIn(dir_, !tls_flags.empty())) {
  daemon_.MustStart(tls_flags);
}

}  // namespace trawl::test
