#include "core/http/monitoring.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <array>

namespace trawl {
namespace {

prometheus::MetricFamily FamilyOf(const Metric& metric) {
  using enum prometheus::MetricType;
  constexpr std::array kTypes = {Gauge, Counter, Histogram};
  prometheus::ClientMetric sample;
  sample.gauge.value = sample.counter.value = sample.histogram.sample_sum = metric.value;
  for (const auto& [bound, count] : metric.buckets)
    sample.histogram.bucket.push_back({sample.histogram.sample_count += count, bound});
  return {metric.name, metric.help, kTypes.at(static_cast<size_t>(metric.kind)), {sample}};
}

}  // namespace

void ServeMonitoring(const HttpRequest& request, HttpReply& reply,
                     const std::function<std::vector<Metric>()>& collect) {
  if (request.method != "GET") return;
  if (request.path == "/api/health") return reply.Send(200, kJsonType, "{\"status\":\"OK\"}\n");
  if (request.path != "/metrics") return;
  std::vector<prometheus::MetricFamily> families;
  std::ranges::transform(collect(), std::back_inserter(families), FamilyOf);
  reply.Send(200, "text/plain; version=0.0.4", prometheus::TextSerializer().Serialize(families));
}

}  // namespace trawl
