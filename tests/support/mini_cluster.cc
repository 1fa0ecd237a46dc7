#include "tests/support/mini_cluster.h"

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::test {

bool Daemon::Start(const Flags& more_flags, const Flags& launcher) {
  Kill();
  std::vector<std::string> command = launcher;
  for (const Flags& part : {command_, more_flags}) command.insert(command.end(), part.begin(), part.end());
  process_ = std::make_unique<Process>(command, log_);
  const auto is_ready = [&] { return process_->Output().find(ready_text_) != std::string::npos; };
  return Eventually([&] { return is_ready() || !process_->IsRunning(); }) && is_ready();
}

void Daemon::MustStart(const Flags& more_flags) {
  if (!Start(more_flags)) Fail(ErrorCode::kOther, "{} did not start: {}", program(), process().Output());
}

MiniCluster::MiniCluster(const std::vector<std::string>& backend_hosts, Flags backend_flags, Flags frontend_flags)
    : backend_flags_(std::move(backend_flags)), frontend_flags_(std::move(frontend_flags)) {
  AddFrontend();
  SqlClient(frontend().address().port).Run("CREATE DATABASE test");
  for (const std::string& host : backend_hosts) AddBackend(host);
}

Daemon& MiniCluster::Launch(Flags command, const Flags& more_flags, const Address& address, std::deque<Daemon>& among) {
  command.insert(command.end(), {"--spill_dir", dir_ / "spill"});
  command.insert(command.end(), more_flags.begin(), more_flags.end());
  Daemon& daemon = among.emplace_back(std::move(command), address, dir_ / std::to_string(address.port));
  daemon.MustStart();
  return daemon;
}

Daemon& MiniCluster::AddFrontend(const Flags& more_flags) {
  const Address address{"127.0.0.1", FreePort()};
  http_ports_.push_back(FreePort());
  Flags command = {TRAWL_FE,
                   "--query_port",
                   std::to_string(address.port),
                   "--http_port",
                   std::to_string(http_ports_.back()),
                   "--rpc_port",
                   std::to_string(FreePort()),
                   "--meta_dir",
                   meta_dir(frontends_.size()),
                   "--es_state_sync_interval_second",
                   "1"};
  command.insert(command.end(), frontend_flags_.begin(), frontend_flags_.end());
  return Launch(std::move(command), more_flags, address, frontends_);
}

Daemon& MiniCluster::AddBackend(const std::string& host) {
  const Address address{host, FreePort()};
  Daemon& daemon = Launch(
      {TRAWL_BE, "--worker_threads", "2", "--bind_address", host, "--heartbeat_service_port",
       std::to_string(address.port), "--be_port", std::to_string(FreePort()), "--brpc_port", std::to_string(FreePort()),
       "--be_http_port", std::to_string(FreePort()), "--storage_root_path", storage_dir(backends_.size())},
      backend_flags_, address, backends_);
  Connect().Run(fmt::format("ALTER SYSTEM ADD BACKEND '{}'", address.ToString()));
  return daemon;
}

SqlClient MiniCluster::Connect(unsigned long flags, size_t to_frontend) {
  SqlClient client(frontend(to_frontend).address().port, flags);
  client.Run("USE test");
  return client;
}

std::string MiniCluster::StreamLoad(const std::filesystem::path& file, const std::string& table,
                                    const std::vector<std::string>& headers, size_t to_frontend) const {
  const std::string url = fmt::format("http://127.0.0.1:{}/api/test/{}/_stream_load", http_port(to_frontend), table);
  Flags command = {"curl", "-sS", "--noproxy", "*", "--location-trusted", "-u", "root:", "-T", file, url};
  for (const std::string& header : headers) command.insert(command.end(), {"-H", header});
  return RunCommand(command);
}

std::string MiniCluster::Logs() const {
  const auto log = [](const Daemon& daemon) { return ReadFile(daemon.log()); };
  return JoinWith(frontends_, "\n", log) + "\n" + JoinWith(backends_, "\n", log);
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
        const char* joins = kJoins.at(modes.size() % kJoins.size());
        const char* filters = modes.size() / 2 % 2 == 0 ? "auto" : "always";
        modes.push_back(
            fmt::format("SET enable_es_cache = {}, es_read_path = '{}', enable_es_pushdown = {}, "
                        "enable_local_index = {}, join_distribution = '{}', runtime_filters = '{}'",
                        path == "cache", path, pushdown, pushdown, joins, filters));
      }
    }
    modes.insert(modes.begin() + 1, modes[0] + ", enable_es_cache = true");
    return modes;
  }();
  return kModes;
}

}  // namespace trawl::test
