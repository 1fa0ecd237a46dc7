#include "core/base/daemon.h"

#include <CLI/CLI.hpp>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <utility>

#include "core/base/error.h"
#include "core/base/fault_point.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/version.h"

// For jemalloc, which would otherwise hand each large block back at once, and fault it in again for the next query,
// and take a lock for the columns of each batch.
extern "C" const char* malloc_conf;
const char* malloc_conf = "oversize_threshold:0,tcache_max:262144";

namespace trawl {
namespace {

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

void PrepareProcess() {
  const sigset_t signals = StopSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);  // before any thread starts, so that all inherit it
  std::signal(SIGPIPE, SIG_IGN);
  umask(S_IRWXG | S_IRWXO);  // the catalog holds passwords
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

// `key = value` lines and `#` comments.
class ConfFormat : public CLI::ConfigTOML {
 public:
  explicit ConfFormat(const CLI::App& app) : app_(app) {}

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    std::string text(std::istreambuf_iterator<char>(input), {});
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (text.find('\0') != std::string::npos) throw CLI::ConfigError("the conf file is not UTF-8 text");
    std::vector<CLI::ConfigItem> items;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      line = CLI::detail::trim_copy(line.substr(0, line.find('#')));
      if (line.empty()) continue;
      const size_t equals = line.find('=');
      if (equals == std::string::npos) throw CLI::ConfigError("expected `key = value` in the conf file: " + line);
      CLI::ConfigItem& item = items.emplace_back();
      item.name = CLI::detail::trim_copy(line.substr(0, equals));
      CheckKey(item.name);
      item.inputs = {CLI::detail::trim_copy(line.substr(equals + 1))};
      CLI::detail::remove_quotes(item.inputs[0]);
      if (std::ranges::count(items, item.name, &CLI::ConfigItem::name) > 1) {
        throw CLI::ConfigError("the conf file sets " + item.name + " twice");
      }
    }
    return items;
  }

 private:
  void CheckKey(const std::string& key) const {
    std::vector<std::string> keys;
    for (const CLI::Option* option : app_.get_options()) keys.push_back(option->get_single_name());
    if (std::ranges::count(keys, key) > 0) return;
    throw CLI::ConfigError(fmt::format("the conf file has the unknown key '{}'{}", key, SuggestNearest(key, keys)));
  }

  const CLI::App& app_;
};

}  // namespace

int RunDaemon(const std::string& name, int argc, char** argv, const std::vector<Setting>& settings,
              const std::function<void()>& serve) {
  CLI::App app(name);
  std::string log_dir;
  int log_megabytes = 64;
  app.set_version_flag("--version", std::string(kVersion));
  app.set_config("--conf", "", "A file of `key = value` lines, which flags override");
  app.config_formatter(std::make_shared<ConfFormat>(app));
  app.allow_config_extras(CLI::config_extras_mode::error);
  app.option_defaults()->always_capture_default()->take_last();
  app.add_option("--sys_log_dir", log_dir, "Folder of the log; the console if empty");
  app.add_option("--sys_log_roll_megabytes", log_megabytes, "At which a log is rotated; four old files are kept")
      ->check(CLI::Range(1, 1 << 20));
  for (const auto& [flag, signal] : {std::pair("--crash_at", SIGKILL), std::pair("--pause_at", SIGSTOP)}) {
    const auto arm = [sent = signal](const std::string& point) { ArmFaultPoint(point, sent); };
    app.add_option_function<std::string>(flag, arm, "For tests: the fault point at which to do so");
  }
  for (const Setting& setting : settings) {
    if (auto* const* number = std::get_if<int*>(&setting.value)) {
      app.add_option("--" + setting.key, **number, setting.help)->check(CLI::Range(setting.minimum, setting.maximum));
    } else {
      std::visit([&](auto* value) { app.add_option("--" + setting.key, *value, setting.help); }, setting.value);
    }
  }
  CLI11_PARSE(app, argc, argv);

  try {
    PrepareProcess();
    if (!log_dir.empty())
      LogToFiles(fmt::format("{}/{}", log_dir, name), static_cast<size_t>(log_megabytes) << 20, name == "fe");
    LogInfo("{} {} is starting", name, kVersion);
    serve();
    LogInfo("{} has stopped", name);
    return 0;
  } catch (const std::exception& error) {
    if (!log_dir.empty()) LogWarning("{}", error.what());
    fmt::print(stderr, "{}: {}\n", name, error.what());
    return 1;
  }
}

void RequireOpenFiles(int count, std::string_view or_else) {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0 || std::cmp_greater_equal(files.rlim_cur, count)) return;
  Fail(ErrorCode::kOther, "it may open {} files, and needs {}; raise `ulimit -Hn`, or LimitNOFILE under systemd{}",
       files.rlim_cur, count, or_else);
}

void ServeUntilStopped(const Address& address) {
  fmt::print("Trawl is ready on {}\n", address.ToString());
  std::fflush(stdout);
  const sigset_t signals = StopSignals();
  int received = 0;
  sigwait(&signals, &received);
}

}  // namespace trawl
