#pragma once

#include "tests/support/mini_cluster.h"

namespace trawl::test {

// A real etcd, of one member.
class EtcdServer {
 public:
  // Given etcd's flags for certificates, it speaks TLS to its clients.
  explicit EtcdServer(const Flags& tls_flags = {});

  Daemon& daemon() { return daemon_; }
  std::vector<std::string> frontend_flags() const { return {"--etcd_endpoints", daemon_.address().ToString()}; }

 private:
  TempDir dir_;
  Daemon daemon_;
};

}  // namespace trawl::test
