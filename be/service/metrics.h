#pragma once

#include "be/service/query_runner.h"
#include "core/http/monitoring.h"

namespace trawl::be {

std::vector<Metric> CollectMetrics(QueryRunner& runner, TabletStore& store);

}  // namespace trawl::be
