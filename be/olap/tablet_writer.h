#pragma once

#include "be/olap/replica_client.h"
#include "core/exec/operator.h"
#include "core/olap/write.h"

namespace trawl::be {

// One driver of a Write, in bounded memory. `writer` is unique in the statement. `query` and `client` outlive it.
std::unique_ptr<Operator> MakeTabletWriter(std::shared_ptr<const olap::Write> write, std::span<const Type> input_types,
                                           int writer, const QueryState& query, ReplicaClient& client);

}  // namespace trawl::be
