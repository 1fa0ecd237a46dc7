#include "fe/session/process_list.h"

#include <poll.h>
#include <sys/socket.h>

#include <utility>

namespace trawl::fe {
namespace {

void Stop(const ProcessList::Process& process, bool only_query) {
  if (process.query) process.query->Abort({ErrorCode::kCancelled, "Query execution was interrupted"});
  if (!only_query) process.peer.disconnect();
}

}  // namespace

ProcessList::Peer PeerOf(int socket, const Address& client) {
  const auto has_left = [socket] {
    pollfd closed{socket, POLLRDHUP, 0};
    return poll(&closed, 1, 0) > 0;
  };
  return {client.ToString(), has_left, [socket] { shutdown(socket, SHUT_RDWR); }};
}

ProcessList::ProcessList() : supervisor_(std::chrono::milliseconds(100), [this] { Supervise(); }) {}

uint64_t ProcessList::Add(Peer peer) {
  const std::lock_guard lock(mutex_);
  processes_[next_id_].peer = std::move(peer);
  return next_id_++;
}

void ProcessList::SetSession(uint64_t id, AccountKey account, std::string database) {
  const std::lock_guard lock(mutex_);
  processes_.at(id).account = std::move(account);
  processes_.at(id).database = std::move(database);
}

void ProcessList::Remove(uint64_t id) {
  const std::lock_guard lock(mutex_);
  processes_.erase(id);
}

void ProcessList::BeginStatement(uint64_t id, std::string statement, std::chrono::milliseconds timeout) {
  const std::lock_guard lock(mutex_);
  Process& process = processes_.at(id);
  process.statement = std::move(statement);
  process.since = Clock::now();
  process.deadline = timeout.count() > 0 ? process.since + timeout : Clock::time_point::max();
}

void ProcessList::SetQuery(uint64_t id, std::shared_ptr<QueryState> query) {
  const std::lock_guard lock(mutex_);
  processes_.at(id).execution = nullptr;
  const std::shared_ptr<QueryState> last = std::exchange(processes_.at(id).query, std::move(query));
  if (last && last->is_aborted() && last->reason().code() == ErrorCode::kCancelled) last->ThrowIfAborted();
}

void ProcessList::SetQueued(uint64_t id, bool is_queued) {
  const std::lock_guard lock(mutex_);
  processes_.at(id).is_queued = is_queued;
  processes_.at(id).uses_tables = true;
}

void ProcessList::SetExecution(uint64_t id, std::shared_ptr<const Execution> execution) {
  const std::lock_guard lock(mutex_);
  processes_.at(id).execution.swap(execution);
}

ProcessList::Process ProcessList::EndStatement(uint64_t id, std::string database) {
  const std::lock_guard lock(mutex_);
  Process& process = processes_.at(id);
  Process ended = std::move(process);
  process = {ended.peer, ended.account, std::move(database)};
  return ended;
}

void ProcessList::Kill(uint64_t id, bool only_query, const std::function<bool(const AccountKey&)>& may) {
  const std::lock_guard lock(mutex_);
  if (!processes_.contains(id)) Fail(ErrorCode::kUnknownConnection, "Unknown thread id: {}", id);
  if (!may(processes_[id].account)) Fail(ErrorCode::kKillDenied, "You are not owner of thread {}", id);
  Stop(processes_[id], only_query);
}

std::map<uint64_t, ProcessList::Process> ProcessList::Snapshot() const {
  const std::lock_guard lock(mutex_);
  return processes_;
}

std::string ProcessList::QueryIdOf(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  return processes_.at(id).query ? processes_.at(id).query->id() : "";
}

void ProcessList::Supervise() {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, process] : processes_) {
    if (!process.query) continue;
    if (Clock::now() > process.deadline)
      process.query->Abort({ErrorCode::kTimeout, "The query ran for longer than query_timeout allows"});
    if (process.peer.has_left()) Stop(process, true);
  }
}

}  // namespace trawl::fe
