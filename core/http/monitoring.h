#pragma once

#include <vector>

#include "core/http/http_server.h"

namespace trawl {

struct Metric {
  enum class Kind : uint8_t { kGauge, kCounter, kHistogram };

  std::string name;
  std::string help;
  double value;  // of a histogram, the sum
  Kind kind = Kind::kGauge;
  std::map<double, uint64_t> buckets;  // how many were up to each bound, and above the one before
};

// Answers /api/health and /metrics, and leaves any other request. Neither tells more than counts, so they take no
// account.
void ServeMonitoring(const HttpRequest& request, HttpReply& reply, const std::function<std::vector<Metric>()>& collect);

}  // namespace trawl
