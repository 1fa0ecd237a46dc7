#include "core/es/requests.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/column/batch.h"
#include "core/es/census.h"
#include "core/es/packed_script.h"

namespace trawl::es {
namespace {

using Product = ServerVersion::Product;

std::string ShardsPreference(const std::vector<int>& shards) {
  return fmt::format("_shards:{}", fmt::join(shards, ","));
}

std::string Seconds(int64_t count) { return fmt::format("{}s", count); }

Json FieldAggregation(const char* type, const Field& field) { return OnField(type, "field", field.indexed_as); }

void CountSuspects(Json suspects, Json& body) {
  if (suspects != MatchNone()) body["aggs"]["suspects"]["filter"] = std::move(suspects);
}

}  // namespace

Request SearchRequest(const std::string& target, const std::vector<int>& shards, const Json& body) {
  Request request{"POST", target.empty() ? "/_search" : fmt::format("/{}/_search", UrlEncode(target)), {}, body.dump()};
  request.parameters["allow_partial_search_results"] = "false";
  if (!shards.empty()) request.parameters["preference"] = ShardsPreference(shards);
  return request;
}

// The requests of the cache keep to one copy of the shard.
std::string SplitRequests::Preference() const {
  if (!split_.node_url.empty()) return ShardsPreference(split_.shards) + "|_local";
  return ShardsPreference(split_.shards) + (read_.index().uses_cache() ? "|_prefer_nodes:" + split_.primary_node : "");
}

std::string SplitRequests::KeepAlive() const { return Seconds(read_.scan().connection.keep_alive_seconds); }

Request SplitRequests::Search(Json body, const std::string& pit) const {
  if (!pit.empty()) {
    body["pit"] = {{"id", pit}, {"keep_alive", KeepAlive()}};
    return SearchRequest("", {}, body);
  }
  Request request = SearchRequest(read_.index().target, {}, body);
  if (!split_.shards.empty()) request.parameters["preference"] = Preference();
  return request;
}

// Neither `_source` includes nor `filter_path` are used on small documents: they make the server parse each one,
// which costs more than sending it whole.
Json SplitRequests::Hits(ReadPath path, Json query, int64_t size) const {
  Json body = {{"query", std::move(query)}, {"size", size}};
  std::set<std::string> source_paths;
  bool needs_id = path == ReadPath::kSource;  // to name a document in an error
  bool needs_whole_source = !read_.index().trims_source;
  bool may_hold_vectors = false;
  for (const size_t column : read_.fetched_columns()) {
    const Field& field = read_.field(column);
    const Origin origin = read_.OriginOf(column, path);
    if (field.kind == FieldKind::kScore) body["track_scores"] = true;
    if (origin == Origin::kHit) continue;
    may_hold_vectors |= origin == Origin::kSource && field.type == kJson;
    needs_whole_source |= field.kind == FieldKind::kSource;
    if (path == ReadPath::kSource && (origin == Origin::kSource || field.is_in_source())) {
      source_paths.insert(field.source_path);
    }
    if (origin == Origin::kSource) continue;
    Json wanted = {{"field", read_.FetchName(column, path)}};
    if (field.kind == FieldKind::kDate) wanted["format"] = "epoch_millis";
    if (origin == Origin::kStored) wanted = field.name;
    Json& list = body[origin == Origin::kDocValues ? "docvalue_fields"
                      : origin == Origin::kStored  ? "stored_fields"
                                                   : "fields"];
    if (std::ranges::count(list, wanted) == 0) list.push_back(std::move(wanted));
  }
  if (source_paths.empty()) {
    body["_source"] = false;
  } else if (may_hold_vectors && read_.index().hides_vectors) {
    body["_source"]["exclude_vectors"] = false;
    if (!needs_whole_source) body["_source"]["includes"] = source_paths;
  } else if (!needs_whole_source) {
    body["_source"] = source_paths;
  } else if (body.contains("stored_fields")) {  // which would turn it off
    body["_source"] = true;
  }
  if (!needs_id) body["stored_fields"] = "_none_";
  return body;
}

std::optional<int64_t> SplitRequests::FirstUnvetted() const {
  const auto is_vetted = [&](size_t column) { return read_.field(column).is_vetted; };
  if (std::ranges::none_of(read_.fetched_columns(), is_vetted)) return std::nullopt;
  int64_t first = INT64_MAX;
  for (const int shard : split_.shards) first = std::min(first, read_.index().vetted_below.at(shard));
  return first;
}

Json SplitRequests::Unpackable() const {
  const std::optional<int64_t> unvetted = FirstUnvetted();
  return AnyOf({read_.SuspectsOf(read_.fetched_columns()), unvetted ? SeqNoRange(*unvetted, INT64_MAX) : MatchNone()});
}

Request SplitRequests::Planned() const {
  const IndexScan& index = read_.index();
  if (index.uses_cache()) return TakeCensus("", 0, kBatchRows);
  if (index.shortcut == Shortcut::kFirstRows) return FirstRows();
  if (index.shortcut == Shortcut::kFewRows) return FewRows();
  if (index.shortcut == Shortcut::kSummary) return Summarize();
  // A page's range and point in time are known only once the shard has been asked.
  const SeqNoPage any_page{0, index.page_rows};
  if (index.path == ReadPath::kPacked) return PackedPage("...", any_page);
  return index.pages_in_flight > 1 ? SourcePage("...", any_page, false) : OpenScroll(index.path);
}

Request SplitRequests::FewRows() const {
  Json body = Hits(ReadPath::kSource, read_.filter().query, kFewRowsAsked);
  body["track_total_hits"] = false;
  return Search(std::move(body));
}

Request SplitRequests::FirstRows() const {
  const Scan& scan = read_.scan();
  Json body = Hits(ReadPath::kSource, read_.filter().query, scan.limit);
  body["track_total_hits"] = false;
  std::vector<size_t> sorted;
  for (const SortKey& key : scan.order) {
    const Field& field = read_.field(key.column);
    if (field.is_uniform()) continue;
    sorted.push_back(key.column);
    Json order = {{"order", key.descending ? "desc" : "asc"}};
    if (field.kind != FieldKind::kScore) order["missing"] = key.nulls_first ? "_first" : "_last";
    // OpenSearch 3.5 never answers if a winner's date_nanos is the negative number that stands for a missing one.
    if (field.type == kDateTimeMicros && key.nulls_first != key.descending) order["missing"] = 0;
    body["sort"].push_back({{field.kind == FieldKind::kScore ? "_score" : field.indexed_as, std::move(order)}});
  }
  if (sorted.empty()) body["terminate_after"] = scan.limit;
  CountSuspects(read_.SuspectsOf(sorted), body);
  return Search(std::move(body));
}

// Each key is two aggregations: "groups" for its values, and "missing" for NULL. Metrics are named by their column.
Json SplitRequests::SummaryLevel(size_t key) const {
  const Summary& summary = *read_.scan().summary;
  Json level = Json::object();
  if (key == summary.keys.size()) {
    for (const Summary::Metric& metric : summary.metrics) {
      if (!metric.column || read_.field(*metric.column).is_uniform()) continue;
      const Field& field = read_.field(*metric.column);
      level[std::to_string(*metric.column)] =
          FieldAggregation(field.kind == FieldKind::kString ? "value_count" : "stats", field);
    }
    return level;
  }
  const Summary::Key& grouped = summary.keys[key];
  const Field& field = read_.field(grouped.column);
  Json inner = SummaryLevel(key + 1);
  if (field.is_uniform()) return inner;
  Json options = {{"field", field.indexed_as}, {"min_doc_count", 1}};
  if (grouped.span_ms == 0) {
    options.update({{"size", kMaxSummaryGroups}, {"shard_size", kMaxSummaryGroups}});
  } else {
    const bool has_fixed_interval = !read_.scan().server.IsBefore(Product::kElasticsearch, 7, 2);
    options[has_fixed_interval ? "fixed_interval" : "interval"] = fmt::format("{}ms", grouped.span_ms);
    if (grouped.origin_ms != 0) options["offset"] = fmt::format("+{}ms", grouped.origin_ms);
  }
  level["groups"][grouped.span_ms == 0 ? "terms" : "date_histogram"] = std::move(options);
  level["missing"] = FieldAggregation("missing", field);
  if (!inner.empty()) level["groups"]["aggs"] = level["missing"]["aggs"] = inner;
  return level;
}

Request SplitRequests::Summarize() const {
  const Summary& summary = *read_.scan().summary;
  Json body = {{"query", read_.filter().query}, {"size", 0}, {"track_total_hits", true}};
  Json aggregations = SummaryLevel(0);
  std::vector<size_t> used;
  used.reserve(summary.keys.size() + summary.metrics.size());
  for (const Summary::Key& key : summary.keys) used.push_back(key.column);
  for (const Summary::Metric& metric : summary.metrics) {
    if (!metric.column || read_.field(*metric.column).is_uniform()) continue;
    used.push_back(*metric.column);
    // More values than documents that have one would mean an array.
    aggregations[fmt::format("without_{}", *metric.column)] = FieldAggregation("missing", read_.field(*metric.column));
  }
  if (const std::optional<int64_t> unvetted = FirstUnvetted()) {
    aggregations["unvetted"] = {{"filter", SeqNoRange(*unvetted, INT64_MAX)},
                                {"aggs", {{"last", OnField("max", "field", "_seq_no")}}}};
  }
  if (!aggregations.empty()) body["aggs"] = std::move(aggregations);
  CountSuspects(AnyOf({read_.SuspectsOf(used), AnyOf(read_.filter().suspects)}), body);
  return Search(std::move(body));
}

Request SplitRequests::OpenScroll(ReadPath path) const {
  Json body = Hits(path, read_.filter().query, read_.index().page_rows);
  body["sort"] = Json::array({"_doc"});
  Request request = Search(std::move(body));
  request.parameters["scroll"] = KeepAlive();
  return request;
}

Request SplitRequests::ContinueScroll(int64_t keep_alive_seconds, const std::string& id) {
  return {"POST", "/_search/scroll", {}, Json{{"scroll", Seconds(keep_alive_seconds)}, {"scroll_id", id}}.dump()};
}

Request SplitRequests::CloseScroll(const std::string& id) {
  return {"DELETE", "/_search/scroll", {}, Json{{"scroll_id", Json::array({id})}}.dump()};
}

Request SplitRequests::OpenPointInTime(Product product) const {
  const bool is_opensearch = product == Product::kOpenSearch;
  Request request{
      "POST", fmt::format("/{}/{}", UrlEncode(read_.index().target), is_opensearch ? "_search/point_in_time" : "_pit")};
  request.parameters["keep_alive"] = KeepAlive();
  if (is_opensearch) request.parameters["allow_partial_pit_creation"] = "false";
  if (!split_.shards.empty()) request.parameters["preference"] = Preference();
  return request;
}

Request SplitRequests::RenewPointInTime(int64_t keep_alive_seconds, const std::string& id) {
  Json body = {{"size", 0}, {"track_total_hits", false}, {"terminate_after", 1}};
  body["pit"] = {{"id", id}, {"keep_alive", Seconds(keep_alive_seconds)}};
  return SearchRequest("", {}, body);
}

Request SplitRequests::ClosePointInTime(Product product, const std::string& id) {
  if (product != Product::kOpenSearch) return {"DELETE", "/_pit", {}, Json{{"id", id}}.dump()};
  return {"DELETE", "/_search/point_in_time", {}, Json{{"pit_id", Json::array({id})}}.dump()};
}

Request SplitRequests::Survey(const std::string& pit, bool packed, std::optional<SeqNoPage> within) const {
  Json body = {{"size", 0}, {"track_total_hits", true}};
  body["query"] = within ? AllOf({read_.filter().query, SeqNoRange(within->begin, within->end)}) : read_.filter().query;
  body["aggs"]["numbers"] = OnField("stats", "field", "_seq_no");
  if (packed) CountSuspects(Unpackable(), body);
  // A bucket's own count is weighted by the `_doc_count` of its documents.
  if (body["aggs"].contains("suspects"))
    body["aggs"]["suspects"]["aggs"]["documents"] = OnField("value_count", "field", "_seq_no");
  Request request = Search(std::move(body), pit);
  request.parameters["request_cache"] = "false";
  return request;
}

// The server keeps its answer until the shard changes.
Request SplitRequests::Probe(Json body, Json query, const std::string& pit) const {
  body["query"] = WithinIndex(read_.index(), std::move(query));
  Request request = Search(std::move(body), pit);
  request.parameters["request_cache"] = pit.empty() ? "true" : "false";
  return request;
}

Request SplitRequests::Extent() const {
  return Probe({{"size", 0}, {"aggs", {{"numbers", OnField("stats", "field", "_seq_no")}}}}, MatchAll(), "");
}

Request SplitRequests::TakeCensus(const std::string& pit, int64_t first, int64_t block_width) const {
  return Probe(CensusSearch(block_width), first > 0 ? SeqNoRange(first, INT64_MAX) : MatchAll(), pit);
}

Request SplitRequests::CountBelow(const std::string& pit, int64_t end) const {
  return Probe({{"size", 0}, {"track_total_hits", true}}, SeqNoRange(0, end), pit);
}

Request SplitRequests::Statistics() const {
  return {"GET",
          fmt::format("/{}/_stats/docs", UrlEncode(read_.index().name)),
          {{"level", "shards"}, {"filter_path", fmt::format("indices.*.shards.{}.seq_no", split_.shards.at(0))}}};
}

Request SplitRequests::PackedPage(const std::string& pit, SeqNoPage page) const {
  std::vector<const Field*> fields;
  for (const size_t column : read_.fetched_columns()) fields.push_back(&read_.field(column));
  Json body = {{"size", 0}, {"track_total_hits", false}};
  body["query"] = AllOf({SeqNoRange(page.begin, page.end), read_.filter().query, Not(Unpackable())});
  body["aggs"]["page"] = PackedAggregation(fields);
  Request request = Search(std::move(body), pit);
  request.parameters["request_cache"] = "false";
  return request;
}

Request SplitRequests::SourcePage(const std::string& pit, SeqNoPage page, bool only_suspects) const {
  Json query = OnField("bool", "must", read_.filter().query);
  query["bool"]["filter"] = AllOf({SeqNoRange(page.begin, page.end), only_suspects ? Unpackable() : MatchAll()});
  Json body = Hits(ReadPath::kSource, std::move(query), read_.index().page_rows);
  body["sort"] = Json::array({"_doc"});
  body["track_total_hits"] = true;
  return Search(std::move(body), pit);
}

}  // namespace trawl::es
