#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "core/base/address.h"
#include "tests/support/process.h"
#include "tests/support/sql_client.h"

namespace trawl::test {

// One of the real programs, on a port of its own.
class Daemon {
 public:
  Daemon(std::vector<std::string> command, Address address, std::filesystem::path log)
      : command_(std::move(command)), address_(std::move(address)), log_(std::move(log)) {}

  const Address& address() const { return address_; }
  const std::string& program() const { return command_[0]; }
  Process& process() const { return *process_; }

  // Starts it anew, killing it first if it runs. Returns once it is ready, or false once it has ended.
  bool Start(const std::vector<std::string>& more_flags = {});
  void Kill() { process_.reset(); }

 private:
  std::vector<std::string> command_;
  Address address_;
  std::filesystem::path log_;
  std::unique_ptr<Process> process_;
};

// A frontend and some backends, as processes that a test may kill. It has a database `test`.
class MiniCluster {
 public:
  explicit MiniCluster(const std::vector<std::string>& backend_hosts = {"127.0.0.1", "127.0.0.1", "127.0.0.1"},
                       const std::vector<std::string>& backend_flags = {});

  Daemon& frontend() { return daemons_[0]; }
  Daemon& backend(size_t number) { return daemons_[number + 1]; }
  std::filesystem::path meta_dir() const { return dir_ / "meta"; }

  std::filesystem::path storage_dir(size_t backend) const { return dir_ / ("storage" + std::to_string(backend)); }
  int http_port() const { return http_port_; }

  // A new connection, in the database `test`.
  SqlClient Connect(unsigned long flags = 0);
  // All that the daemons have logged since they last started.
  std::string Logs() const;

 private:
  TempDir dir_;
  const int http_port_ = FreePort();
  std::deque<Daemon> daemons_;
};

// `table` is a name, and perhaps columns. `more` is further properties, each after a comma.
std::string CreateTableSql(const std::string& table, const std::string& hosts, const std::string& index,
                           const std::string& more = "");

// SET statements, one for each way of reading that must give the same rows. The first is the defaults.
const std::vector<std::string>& ReadModes();

}  // namespace trawl::test
