#pragma once

#include <functional>
#include <memory>

#include "be/exchange/output_stream.h"
#include "core/net/security.h"
#include "core/rpc/async_service.h"

namespace trawl::be {

// Fails if there is no such stream.
using StreamFinder =
    std::function<std::shared_ptr<OutputStream>(const std::string& query_id, int fragment, int stream)>;

// Serves output streams to their consumers.
std::unique_ptr<rpc::AsyncService> MakeExchangeService(StreamFinder find_stream, const Security& security);

}  // namespace trawl::be
