#pragma once

#include <memory>

#include "be/storage/tablet_store.h"
#include "core/net/security.h"
#include "core/rpc/async_service.h"

namespace trawl::be {

// Answers the calls of proto/replica.proto. What it is given outlives it.
std::unique_ptr<rpc::AsyncService> MakeReplicaService(TabletStore& store, const Security& security);

}  // namespace trawl::be
