#pragma once

#include <memory>

#include "be/service/query_runner.h"

namespace trawl::wire {
class BackendServiceIf;
}

namespace trawl::be {

// Answers the BackendService of thrift/backend.thrift. What it is given outlives it.
std::shared_ptr<wire::BackendServiceIf> MakeBackendHandler(QueryRunner& runner, const OlapServices& olap);

}  // namespace trawl::be
