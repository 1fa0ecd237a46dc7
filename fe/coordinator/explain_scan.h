#pragma once

#include <string>
#include <vector>

#include "fe/coordinator/distributed_plan.h"

namespace trawl::fe {

// What EXPLAIN says under an Elasticsearch scan. The requests come from the code that the backends send them with.
std::vector<std::string> ExplainEsScan(const plan::Node& node, const std::vector<PlacedFragment::Instance>& instances);

}  // namespace trawl::fe
