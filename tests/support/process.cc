#include "tests/support/process.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "core/base/error.h"
#include "core/base/file_descriptor.h"

namespace trawl::test {
namespace {

constexpr int kBlockPorts = 100;

// The first of a block that no other test program will use while this one lives, as it holds a socket of that name.
int ClaimPorts() {
  static std::vector<FileDescriptor> claims;
  for (int first = 21'000; first < 29'000; first += kBlockPorts) {
    FileDescriptor claim(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_un name{AF_UNIX};
    fmt::format_to(name.sun_path + 1, "trawl-test-ports-{}", first);
    if (bind(claim.get(), reinterpret_cast<const sockaddr*>(&name), sizeof(name)) != 0) continue;
    claims.push_back(std::move(claim));
    return first;
  }
  Fail(ErrorCode::kOther, "No block of ports is free");
}

}  // namespace

Process::Process(const std::vector<std::string>& command, std::filesystem::path output) : output_(std::move(output)) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  const FileDescriptor file(open(output_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
  pid_ = fork();
  if (pid_ < 0) FailWithErrno("fork");
  if (pid_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(file.get(), STDOUT_FILENO);
  dup2(file.get(), STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);
  execvp(arguments[0], arguments.data());
  _exit(127);
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
}

void Process::Signal(int signal) const {
  if (status_ < 0) kill(pid_, signal);
}

bool Process::IsRunning() {
  siginfo_t ended{};
  return status_ < 0 && waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

int Process::Wait() {
  if (int status = 0; status_ < 0 && waitpid(pid_, &status, 0) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_;
}

std::string Process::Output() const { return ReadFile(output_); }

TempDir::TempDir() {
  std::string name = std::filesystem::temp_directory_path() / "trawl-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) FailWithErrno("make a temporary folder");
  path_ = name;
}

std::string RunCommand(const std::vector<std::string>& command) {
  const TempDir dir;
  Process process(command, dir / "output");
  if (process.Wait() != 0) Fail(ErrorCode::kOther, "{} failed: {}", command[0], process.Output());
  return process.Output();
}

std::string ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void WriteFile(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

int NumberFromEnvironment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

int FreePort() {
  static int next = 0;
  while (true) {
    if (++next % kBlockPorts == 1) next = ClaimPorts() + 1;
    const FileDescriptor probe(socket(AF_INET, SOCK_STREAM, 0));
    const sockaddr_in address{AF_INET, htons(next), {htonl(INADDR_LOOPBACK)}};
    if (bind(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) return next;
  }
}

void IssueCertificate(const TempDir& dir, const std::string& name, const std::string& ip, const std::string& issuer) {
  std::vector<std::string> command = {
      "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"};
  command.insert(command.end(), {"-subj", "/CN=" + name, "-addext", "subjectAltName=IP:" + ip});
  command.insert(command.end(), {"-keyout", dir / (name + ".key"), "-out", dir / name});
  if (!issuer.empty()) command.insert(command.end(), {"-CA", dir / issuer, "-CAkey", dir / (issuer + ".key")});
  RunCommand(command);
}

bool Eventually(const std::function<bool()>& condition, std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace trawl::test
