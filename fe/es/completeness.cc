#include "fe/es/completeness.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/column/decimal.h"
#include "core/es/dsl.h"
#include "core/es/requests.h"
#include "fe/es/asker.h"
#include "fe/es/source_values.h"

namespace trawl::fe {
namespace {

using es::Json;

constexpr int64_t kAll = INT64_MAX;
constexpr int64_t kFirstPageRows = 100;
constexpr size_t kChecksAtOnce = 16;

std::string MarkName(const es::Field& field) { return field.indexed_as + " " + field.text_parent; }

// Some indices have none, and servers put one extreme or another in its place.
bool IsSeqNo(int64_t number) { return number >= 0 && number < kAll; }

Json Unindexed(const es::Field& field) {
  return es::Not(es::AllOf(
      {es::Exists(field.indexed_as), field.text_parent.empty() ? es::MatchAll() : es::Exists(field.text_parent)}));
}

// Whether the mapping itself would have left the value out of the index.
bool IsExcused(const es::Field& field, const Json& value, bool is_in_text_parent) {
  if (!value.is_string()) return false;
  const auto& text = value.get_ref<const std::string&>();
  if (field.kind == es::FieldKind::kInteger || field.kind == es::FieldKind::kFloating) {
    return text.empty() || (field.ignores_malformed && !IsNumberText(Trim(text)));
  }
  return field.ignore_above >= 0 && std::cmp_greater(CountUtf16Units(text), field.ignore_above) &&
         (field.text_parent.empty() || is_in_text_parent);
}

}  // namespace

// Clears some fields of one shard together, a request at a time.
class Completeness::ShardCheck {
 public:
  enum class State : uint8_t { kAsking, kCleared, kNotCleared, kEachAlone };

  ShardCheck(const Layout::Index& index, std::string target, std::optional<int> shard, std::vector<es::Field*> fields,
             int64_t from)
      : index_(&index), target_(std::move(target)), shard_(shard), fields_(std::move(fields)), from_(from) {
    if (!shard) witness_ = kAll;  // _seq_no means nothing across shards
  }

  const Layout::Index& index() const { return *index_; }
  const std::vector<es::Field*>& fields() const { return fields_; }
  std::optional<int> shard() const { return shard_; }
  int64_t cleared_below() const { return from_; }
  ShardCheck For(es::Field* field) const { return {*index_, target_, shard_, {field}, from_}; }

  es::Request NextRequest() const {
    Json body = witness_ ? SuspectsPage() : WitnessSearch();
    if (target_ != index_->name)
      body["query"] = es::AllOf({body["query"], es::OnField("term", "_index", index_->name)});
    body["track_total_hits"] = false;
    return es::SearchRequest(target_, shard_ ? std::vector{*shard_} : std::vector<int>(), body);
  }

  State Receive(const Json& hits) {
    if (!witness_) {
      witness_ = hits.empty() ? kAll : hits[0].value("_seq_no", kAll);
      if (!hits.empty() && !IsSeqNo(*witness_)) return State::kNotCleared;
      return witness_ == kAll && fields_.size() > 1 ? State::kEachAlone : State::kAsking;
    }
    const int64_t page_from = from_;
    for (const Json& hit : hits) {
      if (!IsSeqNo(hit.at("sort").at(0))) return State::kNotCleared;
      from_ = hit["sort"][0];
      for (size_t i = 0; i < fields_.size(); ++i) {
        if (!IsClear(i, hit)) return fields_.size() > 1 ? State::kEachAlone : State::kNotCleared;
      }
    }
    if (std::ssize(hits) < PageRows()) {
      if (witness_ != kAll) from_ = kAll;
      return State::kCleared;
    }
    page_rows_ *= 10;
    return shard_ && from_ > page_from ? State::kAsking : State::kNotCleared;
  }

 private:
  int64_t PageRows() const {
    return std::min(page_rows_, std::min<int64_t>(index_->definition->max_result_window, 10'000));
  }

  Json WitnessSearch() const {
    std::vector<Json> indexed;
    indexed.reserve(fields_.size());
    for (const es::Field* field : fields_) indexed.push_back(es::Not(Unindexed(*field)));
    return {{"query", es::AllOf(std::move(indexed))},
            {"size", 1},
            {"terminate_after", 1},
            {"_source", false},
            {"seq_no_primary_term", true}};
  }

  // Named queries say, for each hit, which fields it lacks and which text parents it has.
  Json SuspectsPage() const {
    std::vector<Json> suspects;
    Json named = Json::array({es::MatchAll()});
    Json paths = Json::array();
    for (size_t i = 0; i < fields_.size(); ++i) {
      const es::Field& field = *fields_[i];
      suspects.push_back({{"bool", {{"filter", Unindexed(field)}, {"_name", fmt::format("lacks {}", i)}}}});
      if (!field.text_parent.empty())
        named.push_back({{"exists", {{"field", field.text_parent}, {"_name", fmt::format("text {}", i)}}}});
      paths.push_back(field.source_path);
    }
    const Json range = from_ == 0 && witness_ == kAll ? es::MatchAll() : es::SeqNoRange(from_, *witness_);
    return {{"query", es::AllOf({range, es::AnyOf(std::move(suspects)), es::OnField("bool", "should", named)})},
            {"size", PageRows()},
            {"sort", Json::array({"_seq_no"})},
            {"_source", paths}};
  }

  bool IsClear(size_t i, const Json& hit) const {
    const Json names = hit.value("matched_queries", Json::array());
    const auto matched = [&](const char* kind) {
      return std::ranges::count(names, Json(fmt::format("{} {}", kind, i))) > 0;
    };
    if (!matched("lacks") || !hit.contains("_source")) return true;
    bool is_clear = true;
    VisitSourceValues(hit["_source"], [&](const std::string& path, const Json& value, bool) {
      if (path == fields_[i]->source_path) is_clear &= IsExcused(*fields_[i], value, matched("text"));
    });
    return is_clear;
  }

  const Layout::Index* index_;
  std::string target_;
  std::optional<int> shard_;
  std::vector<es::Field*> fields_;
  int64_t from_;
  std::optional<int64_t> witness_;  // the _seq_no of a document with every field indexed; kAll if there is none
  int64_t page_rows_ = kFirstPageRows;
};

void Completeness::Establish(const Asker& asker, const std::string& expression, const std::vector<Question>& questions,
                             std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::deque<ShardCheck> waiting;
  for (const Question& question : questions) {
    std::vector<es::Field*> fields = question.fields;
    std::erase_if(fields, [](const es::Field* field) {
      return field->is_complete || field->indexed_as.empty() || !field->is_in_source();
    });
    for (es::Field* field : fields) field->is_complete = true;  // until some shard says otherwise
    PlanChecks(*question.index, expression, fields, waiting);
  }

  std::deque<std::pair<ShardCheck, Future<es::HttpReply>>> asking;
  const auto give_up = [](const ShardCheck& check) {
    for (es::Field* field : check.fields()) field->is_complete = false;
  };
  while (!asking.empty() || (!waiting.empty() && std::chrono::steady_clock::now() < deadline)) {
    for (; asking.size() < kChecksAtOnce && !waiting.empty() && std::chrono::steady_clock::now() < deadline;
         waiting.pop_front()) {
      asking.emplace_back(waiting.front(), asker.Send(waiting.front().NextRequest()));
    }
    if (asking.empty()) break;
    auto [check, reply] = std::move(asking.front());
    asking.pop_front();
    const std::optional<Json> answer = asker.IfGiven(reply);
    const ShardCheck::State state =
        answer ? check.Receive(answer->at("hits").at("hits")) : ShardCheck::State::kNotCleared;
    Remember(check);
    if (state == ShardCheck::State::kAsking) waiting.push_front(check);
    if (state == ShardCheck::State::kNotCleared) give_up(check);
    for (size_t i = 0; state == ShardCheck::State::kEachAlone && i < check.fields().size(); ++i) {
      waiting.push_back(check.For(check.fields()[i]));
    }
  }
  std::ranges::for_each(waiting, give_up);
}

void Completeness::PlanChecks(const Layout::Index& index, const std::string& expression,
                              const std::vector<es::Field*>& fields, std::deque<ShardCheck>& checks) {
  if (fields.empty()) return;
  const std::string& target = index.may_be_named ? index.name : expression;
  if (index.shards.empty()) checks.emplace_back(index, target, std::nullopt, fields, 0);
  const std::lock_guard lock(mutex_);
  Marks& marks = cleared_[index.Identity()];
  for (const Layout::Shard& shard : index.shards) {
    std::map<int64_t, std::vector<es::Field*>> by_mark;
    for (es::Field* field : fields) by_mark[marks[MarkName(*field)][shard.number]].push_back(field);
    by_mark.erase(kAll);
    for (auto& [mark, some] : by_mark) checks.emplace_back(index, target, shard.number, std::move(some), mark);
  }
}

void Completeness::Remember(const ShardCheck& check) {
  if (!check.shard() || check.index().definition->uuid.empty()) return;
  const std::lock_guard lock(mutex_);
  for (const es::Field* field : check.fields()) {
    int64_t& mark = cleared_[check.index().Identity()][MarkName(*field)][*check.shard()];
    mark = std::max(mark, check.cleared_below());
  }
}

void Completeness::KeepOnly(const Layout& layout) {
  const std::set<std::string> keys = layout.Identities();
  const std::lock_guard lock(mutex_);
  std::erase_if(cleared_, [&](const auto& entry) { return !keys.contains(entry.first); });
}

}  // namespace trawl::fe
