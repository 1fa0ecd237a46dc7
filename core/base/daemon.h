#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "core/base/address.h"

namespace trawl {

// A key of the conf file, which is also a flag: `query_port = 9030` or `--query_port 9030`.
struct Setting {
  std::string key;
  std::variant<std::string*, int*, bool*> value;  // holds the default, and receives what the user gave
  std::string help;
  int minimum = 1;
  int maximum = 1'000'000'000;
};

// The `main` of a daemon: reads the settings, opens the log, calls `serve` and reports what it throws.
int RunDaemon(const std::string& name, int argc, char** argv, const std::vector<Setting>& settings,
              const std::function<void()>& serve);

// Fails if the process may not open so many files. `or_else` is a further remedy, or empty.
void RequireOpenFiles(int count, std::string_view or_else);

// Says on standard output that the daemon is ready, which scripts wait for, and blocks until SIGTERM or SIGINT.
void ServeUntilStopped(const Address& address);

}  // namespace trawl
