#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fe/coordinator/coordinator.h"

namespace trawl::fe {

// One node of a plan that has run, over all the processes that ran it.
struct ProfileStep {
  int node;
  std::optional<int> parent;  // an exchange is that of its fragment's root
  int fragment;
  std::string description;
  std::string details;  // of a scan: how it reads, and what was pushed down
  int64_t rows = 0;
  int64_t nanos = 0;
  int64_t wait_nanos = 0;
  std::string counters;  // a line for each process
};

// Parents first.
std::vector<ProfileStep> ProfileSteps(const DistributedPlan& plan, const Profiles& profiles);

// The share of its scans' work that is done; nothing until one has begun.
std::optional<double> ProgressOf(const Profiles& profiles);

}  // namespace trawl::fe
