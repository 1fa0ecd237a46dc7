#pragma once

#include <functional>
#include <string>

#include "be/es/context_limiter.h"
#include "core/base/periodic_task.h"
#include "core/es/client.h"

namespace trawl::be {

class ContextKeeper;

// A scroll or a point in time. It keeps the newest id that the server has given, and releases the context when it is
// destroyed, however the read ends, even if the request that opens the context is still in flight. Thread-safe.
class ServerContext {
 public:
  using MakeRequest = std::function<es::Request(const std::string& id)>;
  struct Kind {
    std::string id_member;  // where replies have the id
    MakeRequest close;
    MakeRequest renew;
    bool is_renewed_by_reading = false;  // as a scroll is: the reply is its next page
  };

  // One that stands for none, and whose id is empty.
  ServerContext() = default;
  // Sends `open`, whose reply is the first. `keeper` outlives it.
  ServerContext(const es::Client& client, ContextLimiter::Permit permit, Kind kind, const es::Request& open,
                ContextKeeper& keeper);

  // Empty until a reply has had one.
  std::string id() const;
  // Elasticsearch may change the id of a point in time at any search.
  void UpdateId(const std::string& id) const;

  // Asks for the next page, unless one is waiting to be taken. Call it only once the last that was taken has come.
  void ReadAhead() const;
  Future<es::HttpReply> TakeReply() const;

 private:
  friend class ContextKeeper;
  struct State;

  std::shared_ptr<State> state_;
};

// Renews the contexts of reads that stand still, as behind a client that has paused. Thread-safe.
class ContextKeeper {
 public:
  ContextKeeper();

 private:
  friend class ServerContext;

  void RenewIdle();

  std::mutex mutex_;
  std::vector<std::weak_ptr<ServerContext::State>> contexts_;  // guarded by mutex_
  PeriodicTask timer_;
};

}  // namespace trawl::be
