#pragma once

#include "fe/coordinator/stage.h"

namespace trawl::fe {

// Brings the two sides of a join together in the way that moves the fewest rows, unless `distribution` says how.
Stage JoinStages(const logical::Node& node, Stage left, Stage right, JoinDistribution distribution,
                 StageBuilder& stages);

}  // namespace trawl::fe
