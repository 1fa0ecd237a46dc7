#pragma once

#include <vector>

#include "core/plan/fragment.h"
#include "fe/binder/logical_plan.h"
#include "fe/cluster/backend.h"

namespace trawl::fe {

// A fragment, and who runs it.
struct PlacedFragment {
  struct Instance {
    Backend backend;
    plan::Assignment assignment;
  };

  plan::Fragment fragment;
  std::vector<Instance> instances;
};

struct DistributedPlan {
  std::vector<PlacedFragment> remote;  // producers come before their consumers
  // What the frontend runs itself, with one driver, to give the result.
  plan::Node root;
  plan::Assignment root_assignment;
};

enum class JoinDistribution : uint8_t { kAuto, kBroadcast, kShuffle };

// Cuts an optimized plan into fragments, for the live `backends` that its scans were planned with. Given a `write`, the
// rows stay on the backends and go into it, and the result is the writers' reports.
DistributedPlan Distribute(logical::Plan& plan, const std::vector<Backend>& backends, JoinDistribution joins,
                           std::shared_ptr<const olap::Write> write = nullptr);

}  // namespace trawl::fe
