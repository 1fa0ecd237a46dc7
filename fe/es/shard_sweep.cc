#include "fe/es/shard_sweep.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/es/dsl.h"
#include "core/es/surrogates.h"
#include "core/expr/json_text.h"

namespace trawl::fe {
namespace {

using es::Json;

// How many later writes to a shard may become searchable before an earlier one does.
constexpr int64_t kRecentWrites = 10'000;
constexpr int64_t kPageBytes = 2 << 20;
constexpr int64_t kMinPageRows = 10;
constexpr double kPageFullness = 0.8;
constexpr int kMaxPagesInFlight = 3;

int64_t RecentBegin(int64_t end) { return std::max<int64_t>(end - kRecentWrites, 0); }

Json SeqNoStats() { return es::OnField("stats", "field", "_seq_no"); }

Json AskRecent(int64_t end) {
  return {{"filter", es::SeqNoRange(RecentBegin(end), end)}, {"aggs", {{"seq_no", SeqNoStats()}}}};
}

std::pair<int64_t, double> ReadRecent(const Json& aggregation) {
  const Json& stats = aggregation.at("seq_no");
  return {stats.at("count"), stats.at("count") == 0 ? 0 : stats.at("sum").get<double>()};
}

// The quick parser rejects some of what servers keep in _source: half a surrogate pair, or a very long integer.
std::string CompactReply(std::string_view text) {
  if (std::optional<std::string> compact = CompactJson(text)) return std::move(*compact);
  std::string repaired(text);
  es::ReplaceLoneSurrogates(repaired);
  return Json::parse(repaired).dump();
}

std::string_view Member(const std::vector<JsonMember>& members, std::string_view quoted_key) {
  const auto found = std::ranges::find(members, quoted_key, &JsonMember::key);
  return found != members.end() ? found->value : std::string_view();
}

}  // namespace

ShardSweep::ShardSweep(Subject subject, SweepProgress progress, Visitor visit)
    : subject_(std::move(subject)), progress_(std::move(progress)), visit_(std::move(visit)) {}

es::Request ShardSweep::Search(Json body, Json query) const {
  body["query"] = es::AllOf({std::move(query), subject_.scope});
  body["track_total_hits"] = true;
  return es::SearchRequest(subject_.target, {subject_.shard}, body);
}

es::Request ShardSweep::Survey() const {
  Json body = {{"size", 0}, {"aggs", {{"recent", AskRecent(progress_.end)}}}};
  const int64_t begin = RecentBegin(progress_.end);
  if (next_end_) {
    body["aggs"]["next"] = AskRecent(*next_end_);
    return Search(std::move(body), es::AnyOf({es::SeqNoRange(begin, progress_.end),
                                              es::SeqNoRange(RecentBegin(*next_end_), *next_end_)}));
  }
  body["aggs"]["seq_no"] = SeqNoStats();
  // A range would match nothing in an index that has no _seq_no, as if it were empty.
  return Search(std::move(body), begin == 0 ? es::MatchAll() : es::SeqNoRange(begin, INT64_MAX));
}

std::optional<ShardSweep::Step> ShardSweep::Next(bool may_read) {
  if (has_failed_ || is_finished()) return std::nullopt;
  if (!is_behind()) {
    if (in_flight_ > 0) return std::nullopt;
    ++in_flight_;
    return Step{Survey()};
  }
  if (!may_read || in_flight_ >= max_in_flight_) return std::nullopt;
  const int64_t rows = std::min(progress_.page_rows, subject_.max_rows);
  if (!pager_)
    pager_.emplace(es::SeqNoPage{progress_.read_below, progress_.end}, kPageFullness * static_cast<double>(rows));
  const std::optional<es::SeqNoPage> page = pager_->Next();
  if (!page) return std::nullopt;
  Json body = subject_.search;
  body.update({{"size", rows}, {"sort", Json::array({"_doc"})}});
  ++in_flight_;
  return Step{Search(std::move(body), es::AllOf({es::SeqNoRange(page->begin, page->end), subject_.search["query"]})),
              page, rows};
}

int64_t ShardSweep::Receive(const Step& step, const es::HttpReply& reply, const es::Client& client) {
  --in_flight_;
  try {
    if (step.page) return ReceivePage(*step.page, reply, client);
    ReceiveSurvey(client.Parse(reply));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kSourceUnreachable) throw;
    has_failed_ = true;
  } catch (const Json::exception&) {
    has_failed_ = true;
  }
  return 0;
}

void ShardSweep::ReceiveSurvey(const Json& reply) {
  const Json& aggregations = reply.at("aggregations");
  const bool has_recent_changed = ReadRecent(aggregations.at("recent")) != progress_.recent;
  if (next_end_) {
    if (has_recent_changed) progress_.read_below = RecentBegin(progress_.end);
    progress_.end = *next_end_;
    progress_.recent = ReadRecent(aggregations.at("next"));
    progress_.read_below = std::min(progress_.read_below, progress_.end);
    pager_.reset();
    is_surveyed_ = true;
    return;
  }
  const Json& all = aggregations.at("seq_no");
  const int64_t count = all.at("count");
  if (count != es::TotalHits(reply) || (count > 0 && all.at("min") < 0))
    Fail(ErrorCode::kSourceRefused, "The index has no _seq_no");
  if (count == 0) {
    // The newest documents are all gone. If a backup has taken their place, their _seq_nos will be used again.
    is_surveyed_ = RecentBegin(progress_.end) == 0;
    progress_ = {};
  } else if (const int64_t end = all.at("max").get<int64_t>() + 1; end != progress_.end || has_recent_changed) {
    next_end_ = end;
  } else {
    is_surveyed_ = true;
  }
}

int64_t ShardSweep::ReceivePage(es::SeqNoPage page, const es::HttpReply& reply, const es::Client& client) {
  client.Check(reply);
  const std::string text = CompactReply(reply.text());
  const std::vector<JsonMember> top = JsonMembers(text);
  client.CheckWhole(reply, Member(top, R"("timed_out")") == "true", Json::parse(Member(top, R"("_shards")")));
  const std::vector<JsonMember> found = JsonMembers(Member(top, R"("hits")"));
  const std::vector<JsonMember> hits = JsonMembers(Member(found, R"("hits")"));
  const int64_t count = std::ssize(hits);
  if (count != es::TotalHits({{"hits", {{"total", Json::parse(Member(found, R"("total")"))}}}})) {
    if (!pager_->Split(page)) Fail(ErrorCode::kSourceRefused, "Too many documents share a _seq_no");
    return count;
  }
  for (const JsonMember& hit : hits) {
    const std::vector<JsonMember> parts = JsonMembers(hit.value);
    visit_(Member(parts, R"("_source")"), Member(parts, R"("fields")"));
  }

  read_ahead_[page.begin] = page.end;
  while (const auto next = read_ahead_.extract(progress_.read_below)) progress_.read_below = next.mapped();
  if (count > 0) progress_.page_rows = std::max(kPageBytes * count / std::ssize(text), kMinPageRows);
  const auto rows = static_cast<double>(std::min(progress_.page_rows, subject_.max_rows));
  pager_->Observe(page, static_cast<double>(count) / (kPageFullness * rows));
  max_in_flight_ = static_cast<double>(count) > rows / 4 ? kMaxPagesInFlight : 1;
  return count;
}

}  // namespace trawl::fe
