#pragma once

#include <string>
#include <vector>

#include "fe/coordinator/coordinator.h"

namespace trawl::fe {

// What EXPLAIN and a query's profile both say of one node of a plan.

using Instances = std::vector<PlacedFragment::Instance>;

std::string DescribeNode(const plan::Node& node);
// Of a scan: how it reads, and what was pushed down.
std::vector<std::string> NotesOn(const plan::Node& node, const Instances& instances);
// One for each process that ran it.
std::vector<std::string> CounterLines(int node, const Profiles& profiles);

}  // namespace trawl::fe
