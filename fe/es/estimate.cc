#include "fe/es/estimate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/base/search.h"
#include "core/es/filter.h"
#include "core/es/requests.h"
#include "fe/es/asker.h"

namespace trawl::fe {
namespace {

using es::Json;

constexpr size_t kMaxDistinctQueries = 8;
constexpr int64_t kSampledDocuments = 3;

// The scan's query for all its indices at once, without the alias filters that the server applies by itself.
// Nothing if the indices differ too much. Those that cannot match are marked in `estimate`.
std::optional<Json> SharedQuery(const es::Scan& scan, Estimate& estimate) {
  std::set<size_t> filtered;
  CollectColumns(scan.conjuncts, filtered);
  const auto filters_alike = [&](const es::IndexScan& a, const es::IndexScan& b) {
    return a.max_terms == b.max_terms &&
           std::ranges::all_of(filtered, [&](size_t column) { return a.fields[column] == b.fields[column]; });
  };
  std::map<Json, std::vector<std::string>> indices_by_query;
  auto current = indices_by_query.end();
  for (size_t i = 0; i < scan.indices.size(); ++i) {
    if (i == 0 || !filters_alike(scan.indices[i], scan.indices[i - 1])) {
      es::IndexScan bare = scan.indices[i];
      bare.target = bare.name;
      bare.alias_filter.clear();
      current = indices_by_query.try_emplace(es::TranslateFilter(scan, bare).query).first;
    }
    current->second.push_back(scan.indices[i].name);
    if (current->first == es::MatchNone()) estimate.matches[i] = 0;
  }
  if (indices_by_query.size() == 1) return current->first;
  indices_by_query.erase(es::MatchNone());
  if (indices_by_query.size() > kMaxDistinctQueries) return std::nullopt;
  std::vector<Json> choices;
  choices.reserve(indices_by_query.size());
  for (const auto& [query, names] : indices_by_query)
    choices.push_back(es::AllOf({es::OnField("terms", "_index", names), query}));
  return es::AnyOf(std::move(choices));
}

void AskForGroups(const es::Scan& scan, const es::Summary& summary, Json& body) {
  for (size_t i = 0; i < summary.keys.size(); ++i) {
    const es::Summary::Key& key = summary.keys[i];
    for (const es::IndexScan& index : scan.indices) {
      if (!index.fields[key.column].has_doc_values) continue;
      body["aggs"][std::to_string(i)] =
          es::OnField(key.span_ms > 0 ? "stats" : "cardinality", "field", index.fields[key.column].indexed_as);
    }
  }
}

double CountGroups(const es::Summary& summary, const Json& aggregations) {
  double groups = 1;
  for (size_t i = 0; i < summary.keys.size(); ++i) {
    const Json key = aggregations.value(std::to_string(i), Json::object());
    const double span = key.value("count", 0) > 0 ? key.at("max").get<double>() - key.at("min").get<double>() : 0;
    groups *= 1 + (summary.keys[i].span_ms > 0 ? span / static_cast<double>(summary.keys[i].span_ms)
                                               : key.value("value", 0.0));
  }
  return groups;
}

}  // namespace

Estimate EstimateScan(const Asker& asker, const es::Scan& scan, const std::string& expression,
                      const es::Summary* summary) {
  Estimate estimate{std::vector<std::optional<int64_t>>(scan.indices.size())};
  const std::optional<Json> query = SharedQuery(scan, estimate);
  if (!query) return estimate;
  int64_t size = kSampledDocuments;
  for (const es::IndexScan& index : scan.indices) size = std::min(size, index.max_result_window);
  Json body = {{"query", *query}, {"size", size}, {"terminate_after", kCountedPerShard}, {"track_total_hits", true}};
  if (scan.indices.size() > 1)
    body["aggs"]["indices"]["terms"] = {{"field", "_index"}, {"size", 2 * scan.indices.size()}};
  if (summary != nullptr) AskForGroups(scan, *summary, body);
  const std::optional<Json> reply = asker.IfGiven(asker.Send(es::SearchRequest(expression, {}, body)));
  if (!reply) return estimate;

  const Json aggregations = reply->value("aggregations", Json::object());
  const int64_t total = es::TotalHits(*reply);
  std::map<std::string, int64_t> counts = {{scan.indices[0].name, total}};
  if (scan.indices.size() > 1) {
    if (aggregations.value("/indices/sum_other_doc_count"_json_pointer, total) > 0) return estimate;
    counts.clear();
    for (const Json& bucket : aggregations.value("/indices/buckets"_json_pointer, Json::array()))
      counts[bucket.at("key")] = bucket.at("doc_count");
  }
  std::vector<std::optional<int64_t>> matches;
  matches.reserve(scan.indices.size());
  for (const es::IndexScan& index : scan.indices) matches.emplace_back(counts[index.name]);
  const bool may_lack_some = scan.server.may_lose_buckets() && reply->value("terminated_early", false);
  if (may_lack_some) std::ranges::replace(matches, std::optional<int64_t>(0), std::optional<int64_t>());
  // An index that the scan lacks means that an alias has just moved, and then a count of 0 says nothing.
  if (counts.size() == matches.size()) estimate.matches = std::move(matches);
  if (const Json& hits = reply->at("hits").at("hits"); !hits.empty()) {
    estimate.document_bytes = static_cast<double>(hits.dump().size()) / static_cast<double>(hits.size());
  }
  if (summary != nullptr) estimate.groups = std::min(CountGroups(*summary, aggregations), static_cast<double>(total));
  return estimate;
}

std::vector<double> GuessDistinct(const Asker& asker, const es::Scan& scan, const std::string& expression,
                                  double documents) {
  std::vector<double> guesses(scan.outputs.size(), documents);
  es::Summary summary;
  for (const ExprPtr& output : scan.outputs) summary.keys.push_back({output->column});
  Json body = {{"size", 0}, {"terminate_after", kCountedPerShard}, {"track_total_hits", false}};
  AskForGroups(scan, summary, body);
  if (!body.contains("aggs")) return guesses;
  // The total of hits is no size of the sample: the server adds whole segments to it, which it has not read.
  for (const Json asked = body["aggs"]; const auto& [name, aggregation] : asked.items())
    body["aggs"][name + "_sampled"]["value_count"] = aggregation.at("cardinality");
  const std::optional<Json> reply = asker.IfGiven(asker.Send(es::SearchRequest(expression, {}, body)));
  if (!reply) return guesses;

  for (size_t i = 0; i < guesses.size(); ++i) {
    const double sampled = reply->value(Json::json_pointer(fmt::format("/aggregations/{}_sampled/value", i)), 0.0);
    const double seen = reply->value(Json::json_pointer(fmt::format("/aggregations/{}/value", i)), sampled);
    constexpr double kLooksUnique = 0.97;  // the server's count is approximate
    if (seen >= kLooksUnique * sampled) continue;
    // The fewest values of which a sample of this size would show that many.
    const auto shows_fewer = [&](size_t count) {
      const auto values = static_cast<double>(count);
      return values * -std::expm1(-sampled / values) < seen;
    };
    guesses[i] = static_cast<double>(Bisect(1, static_cast<size_t>(documents), shows_fewer));
  }
  return guesses;
}

int64_t CountMatches(const Asker& asker, const es::Scan& scan, bool is_required) {
  std::vector<Future<es::HttpReply>> replies;
  for (const es::IndexScan& index : scan.indices) {
    const Json body = {{"query", es::TranslateFilter(scan, index).query}, {"size", 0}, {"track_total_hits", true}};
    replies.push_back(asker.Send(es::SearchRequest(index.target, {}, body)));
  }
  int64_t matches = 0;
  for (const Future<es::HttpReply>& reply : replies) {
    if (const std::optional<Json> counted = is_required ? asker.Require(reply) : asker.IfGiven(reply))
      matches += es::TotalHits(*counted);
  }
  return matches;
}

}  // namespace trawl::fe
