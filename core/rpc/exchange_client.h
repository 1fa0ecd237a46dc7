#pragma once

#include <memory>

#include "core/exec/merge.h"
#include "core/exec/query_state.h"
#include "core/net/security.h"
#include "core/plan/fragment.h"

namespace trawl::rpc {

class Channels;

// Fetches the output streams of fragments, over one connection to each backend. Thread-safe; outlives its sources.
class ExchangeClient {
 public:
  explicit ExchangeClient(const Security& security);
  ~ExchangeClient();

  // The rows of an exchange node for one driver. Destroying the source tells the producers to stop. `streams` are
  // further ones, which are at hand.
  std::unique_ptr<Source> Open(const plan::Node& exchange, const plan::Assignment& assignment, int driver,
                               const std::shared_ptr<QueryState>& query, Sources streams = {});

 private:
  std::unique_ptr<Channels> channels_;
};

}  // namespace trawl::rpc
