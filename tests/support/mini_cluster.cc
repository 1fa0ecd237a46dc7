#include "tests/support/mini_cluster.h"

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::test {

bool Daemon::Start(const std::vector<std::string>& more_flags) {
  Kill();
  std::vector<std::string> command = command_;
  command.insert(command.end(), more_flags.begin(), more_flags.end());
  process_ = std::make_unique<Process>(command, log_);
  const auto is_ready = [&] { return process_->Output().find("is ready") != std::string::npos; };
  return Eventually([&] { return is_ready() || !process_->IsRunning(); }) && is_ready();
}

MiniCluster::MiniCluster(const std::vector<std::string>& backend_hosts, const std::vector<std::string>& backend_flags) {
  const auto start = [&](std::vector<std::string> command, const Address& address) {
    Daemon& daemon = daemons_.emplace_back(std::move(command), address, dir_ / std::to_string(address.port));
    if (!daemon.Start()) Fail(ErrorCode::kOther, "A daemon did not start: {}", daemon.process().Output());
  };
  const Address frontend{"127.0.0.1", FreePort()};
  start({TRAWL_FE, "--query_port", std::to_string(frontend.port), "--http_port", std::to_string(http_port_),
         "--meta_dir", meta_dir(), "--es_state_sync_interval_second", "1"},
        frontend);
  SqlClient admin(frontend.port);
  admin.Run("CREATE DATABASE test");
  for (const std::string& host : backend_hosts) {
    const Address backend{host, FreePort()};
    std::vector<std::string> command = {TRAWL_BE,
                                        "--worker_threads",
                                        "2",
                                        "--bind_address",
                                        host,
                                        "--heartbeat_service_port",
                                        std::to_string(backend.port),
                                        "--be_port",
                                        std::to_string(FreePort()),
                                        "--brpc_port",
                                        std::to_string(FreePort()),
                                        "--storage_root_path",
                                        storage_dir(daemons_.size() - 1),
                                        "--worker_threads",
                                        "2"};
    command.insert(command.end(), backend_flags.begin(), backend_flags.end());
    start(std::move(command), backend);
    admin.Run(fmt::format("ALTER SYSTEM ADD BACKEND '{}'", backend.ToString()));
  }
}

SqlClient MiniCluster::Connect(unsigned long flags) {
  SqlClient client(frontend().address().port, flags);
  client.Run("USE test");
  return client;
}

std::string MiniCluster::Logs() const {
  return JoinWith(daemons_, "\n", [](const Daemon& daemon) { return daemon.process().Output(); });
}

std::string CreateTableSql(const std::string& table, const std::string& hosts, const std::string& index,
                           const std::string& more) {
  return fmt::format("CREATE EXTERNAL TABLE {} ENGINE=ELASTICSEARCH PROPERTIES ('hosts' = '{}', 'index' = '{}'{})",
                     table, hosts, index, more);
}

const std::vector<std::string>& ReadModes() {
  static const std::vector<std::string> kModes = [] {
    constexpr std::array kJoins = {"auto", "broadcast", "shuffle"};
    std::vector<std::string> modes;
    for (const std::string_view path : {"auto", "source", "docvalues", "packed", "cache"}) {
      for (const char* pushdown : {"true", "false"}) {
        modes.push_back(
            fmt::format("SET enable_es_cache = {4}, es_read_path = '{0}', enable_es_pushdown = {1}, enable_local_index "
                        "= {1}, join_distribution = '{2}', "
                        "runtime_filters = '{3}'",
                        path, pushdown, kJoins.at(modes.size() % kJoins.size()),
                        modes.size() / 2 % 2 == 0 ? "auto" : "always", path == "cache"));
      }
    }
    return modes;
  }();
  return kModes;
}

}  // namespace trawl::test
