#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "core/base/address.h"
#include "tests/support/process.h"
#include "tests/support/sql_client.h"

namespace trawl::test {

using Flags = std::vector<std::string>;

// One of the real programs, on a port of its own.
class Daemon {
 public:
  Daemon(std::vector<std::string> command, Address address, std::filesystem::path log,
         std::string ready_text = "is ready")
      : command_(std::move(command)),
        address_(std::move(address)),
        log_(std::move(log)),
        ready_text_(std::move(ready_text)) {}

  const Address& address() const { return address_; }
  const std::string& program() const { return command_[0]; }
  const std::filesystem::path& log() const { return log_; }
  Process& process() const { return *process_; }

  // Starts it anew, killing it first if it runs. Returns once it is ready, or false once it has ended.
  // A `launcher` is a command that goes before it.
  bool Start(const Flags& more_flags = {}, const Flags& launcher = {});
  // Throws, with its output, unless it gets ready.
  void MustStart(const Flags& more_flags = {});
  // What it says as it refuses to start, or else "it started".
  std::string RefusalOf(const Flags& more_flags) { return Start(more_flags) ? "it started" : process().Output(); }
  void Kill() { process_.reset(); }

 private:
  std::vector<std::string> command_;
  Address address_;
  std::filesystem::path log_;
  std::string ready_text_;
  std::unique_ptr<Process> process_;
};

// A frontend and some backends, as processes that a test may kill. It has a database `test`.
class MiniCluster {
 public:
  explicit MiniCluster(const std::vector<std::string>& backend_hosts = {"127.0.0.1", "127.0.0.1", "127.0.0.1"},
                       Flags backend_flags = {}, Flags frontend_flags = {});

  Daemon& AddFrontend(const Flags& more_flags = {});
  Daemon& AddBackend(const std::string& host);

  Daemon& frontend(size_t number = 0) { return frontends_[number]; }
  Daemon& backend(size_t number) { return backends_[number]; }
  std::filesystem::path meta_dir(size_t frontend = 0) const { return dir_ / ("meta" + std::to_string(frontend)); }
  std::filesystem::path storage_dir(size_t backend) const { return dir_ / ("storage" + std::to_string(backend)); }
  int http_port(size_t frontend = 0) const { return http_ports_[frontend]; }

  // A new connection, in the database `test`.
  SqlClient Connect(unsigned long flags = 0, size_t to_frontend = 0);
  // Uploads the file into a table of `test` with curl, and gives the reply. Throws if none comes.
  std::string StreamLoad(const std::filesystem::path& file, const std::string& table,
                         const std::vector<std::string>& headers, size_t to_frontend = 0) const;
  // All that the daemons have logged since they last started.
  std::string Logs() const;

 private:
  Daemon& Launch(Flags command, const Flags& more_flags, const Address& address, std::deque<Daemon>& among);

  const Flags backend_flags_;
  const Flags frontend_flags_;
  TempDir dir_;
  std::vector<int> http_ports_;
  std::deque<Daemon> frontends_;
  std::deque<Daemon> backends_;
};

// `table` is a name, and perhaps columns. `more` is further properties, each after a comma.
std::string CreateTableSql(const std::string& table, const std::string& hosts, const std::string& index,
                           const std::string& more = "");

// SET statements, one for each way of reading that must give the same rows. The second is the defaults,
// and the first is the same with the cache off.
const std::vector<std::string>& ReadModes();

}  // namespace trawl::test
