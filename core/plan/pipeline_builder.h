#pragma once

#include <functional>

#include "core/exec/driver.h"
#include "core/plan/fragment.h"

namespace trawl::plan {

// Makes the source for a scan or an exchange, which each daemon does in its own way.
using SourceMaker = std::function<std::unique_ptr<Source>(const Node& leaf)>;

// Makes the operator of a Write, which only a backend can.
using WriterMaker = std::function<std::unique_ptr<Operator>(const Write& write, const Node& input)>;

// One driver's operators for the tree under `root`. `query` outlives them.
Pipeline BuildPipeline(const Node& root, const QueryState& query, const SourceMaker& make_source,
                       const WriterMaker& make_writer = nullptr);

}  // namespace trawl::plan
