#pragma once

#include <string>
#include <vector>

#include "fe/coordinator/coordinator.h"

namespace trawl::fe {

// The lines of EXPLAIN, or of EXPLAIN ANALYZE if there are `profiles`.
std::vector<std::string> Explain(const DistributedPlan& plan, const Profiles& profiles);

}  // namespace trawl::fe
