#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace trawl::test {

// A child process whose output goes to a file. It is killed with its owner, or with the test program.
class Process {
 public:
  Process(const std::vector<std::string>& command, std::filesystem::path output);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return pid_; }
  void Signal(int signal) const;
  bool IsRunning();
  // The exit status, or 128 and the signal.
  int Wait();
  std::string Output() const;

 private:
  std::filesystem::path output_;
  pid_t pid_;
  int status_ = -1;
};

// A new folder, removed with its owner.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// Gives the command's output, or throws with it if the command fails.
std::string RunCommand(const std::vector<std::string>& command);

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, const std::string& bytes);

int NumberFromEnvironment(const char* name, int otherwise);

// A port that nothing listens on, and that the system does not hand out by itself.
int FreePort();

// Writes `name` and `name`.key. With no issuer, which is such a name too, it signs itself.
void IssueCertificate(const TempDir& dir, const std::string& name, const std::string& ip,
                      const std::string& issuer = "");

// Whether `condition` comes true in time. The limit is only there to end a test that has failed.
bool Eventually(const std::function<bool()>& condition, std::chrono::seconds limit = std::chrono::seconds(60));

}  // namespace trawl::test
