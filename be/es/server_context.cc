#include "be/es/server_context.h"

#include <nlohmann/json.hpp>

#include <deque>

#include "core/base/log.h"

namespace trawl::be {
namespace {

using Clock = std::chrono::steady_clock;

// Servers write the id first, which lets the next page be asked for before this one is parsed.
std::string IdIn(const es::HttpReply& reply, const std::string& member) {
  if (reply.status / 100 != 2) return "";
  const std::string opening = fmt::format(R"({{"{}":")", member);
  if (reply.text().starts_with(opening)) {
    const std::string_view rest = reply.text().substr(opening.size());
    const size_t end = rest.find_first_of("\"\\");
    if (end != std::string_view::npos && rest[end] == '"') return std::string(rest.substr(0, end));
  }
  const es::Json body = es::Json::parse(reply.text(), nullptr, false);
  return body.is_object() && body.contains(member) && body[member].is_string() ? body[member].get<std::string>() : "";
}

}  // namespace

// A request in flight holds it, so the context is released under the id that the last reply has.
struct ServerContext::State : std::enable_shared_from_this<State> {
  State(es::Client client, ContextLimiter::Permit permit, Kind kind)
      : client(std::move(client)), permit(std::move(permit)), kind(std::move(kind)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if (id.empty()) return;
    // The permit is held until the server has let go.
    client.Uncharged().Send(kind.close(id)).Then([held = permit](const es::HttpReply& reply) {
      if (reply.status / 100 != 2 && reply.status != 404)
        LogWarning("Could not release a search context on {} (HTTP {}); it will expire", reply.base, reply.status);
    });
  }

  void Send(const es::Request& request, bool is_for_reader, std::unique_lock<std::mutex> lock) {
    const Future<es::HttpReply> passed_on;
    if (is_for_reader) unread.push_back(passed_on);
    idle_since = Clock::time_point::max();
    lock.unlock();
    client.Send(request).Then([self = shared_from_this(), passed_on](es::HttpReply& reply) {
      const std::string newest = IdIn(reply, self->kind.id_member);
      {
        const std::lock_guard reply_lock(self->mutex);
        if (!newest.empty()) self->id = newest;
        self->idle_since = Clock::now();
      }
      passed_on.Set(std::move(reply));
    });
  }

  const es::Client client;
  const ContextLimiter::Permit permit;
  const Kind kind;
  std::mutex mutex;
  std::string id;  // guarded by mutex, as is the rest
  std::deque<Future<es::HttpReply>> unread;
  Clock::time_point idle_since;  // never, while a request is in flight
};

ServerContext::ServerContext(const es::Client& client, ContextLimiter::Permit permit, Kind kind,
                             const es::Request& open, ContextKeeper& keeper)
    : state_(std::make_shared<State>(client, std::move(permit), std::move(kind))) {
  state_->Send(open, true, std::unique_lock(state_->mutex));
  const std::lock_guard lock(keeper.mutex_);
  keeper.contexts_.push_back(state_);
}

std::string ServerContext::id() const {
  if (!state_) return "";
  const std::lock_guard lock(state_->mutex);
  return state_->id;
}

void ServerContext::UpdateId(const std::string& id) const {
  if (!state_ || id.empty()) return;
  const std::lock_guard lock(state_->mutex);
  state_->id = id;
}

void ServerContext::ReadAhead() const {
  std::unique_lock lock(state_->mutex);
  if (state_->unread.empty()) state_->Send(state_->kind.renew(state_->id), true, std::move(lock));
}

Future<es::HttpReply> ServerContext::TakeReply() const {
  const std::lock_guard lock(state_->mutex);
  Future<es::HttpReply> reply = state_->unread.at(0);
  state_->unread.pop_front();
  return reply;
}

ContextKeeper::ContextKeeper() : timer_(std::chrono::milliseconds(250), [this] { RenewIdle(); }) {}

void ContextKeeper::RenewIdle() {
  const std::lock_guard keeper_lock(mutex_);
  std::erase_if(contexts_, [](const std::weak_ptr<ServerContext::State>& weak) {
    const std::shared_ptr<ServerContext::State> state = weak.lock();
    if (!state) return true;
    const auto patience = std::chrono::milliseconds(1000) * state->client.connection().keep_alive_seconds / 3;
    std::unique_lock lock(state->mutex);
    if (!state->id.empty() && state->idle_since < Clock::now() - patience)
      state->Send(state->kind.renew(state->id), state->kind.is_renewed_by_reading, std::move(lock));
    return false;
  });
}

}  // namespace trawl::be
