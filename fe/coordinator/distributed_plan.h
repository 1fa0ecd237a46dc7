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

// Cuts an optimized plan into fragments, for the live `backends` that its scans were planned with.
DistributedPlan Distribute(const logical::Plan& plan, const std::vector<Backend>& backends);

// The same for a plan whose rows are written. They stay on the backends, and the result is the writers' reports.
DistributedPlan DistributeWrite(const logical::Plan& plan, std::shared_ptr<const olap::Write> write,
                                const std::vector<Backend>& backends);

}  // namespace trawl::fe
