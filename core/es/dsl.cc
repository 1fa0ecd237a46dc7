#include "core/es/dsl.h"

#include <algorithm>

namespace trawl::es {
namespace {

Json Single(const std::string& key, Json value) {
  Json object = Json::object();
  object[key] = std::move(value);
  return object;
}

Json Combine(std::vector<Json> queries, const char* occurrence, const Json& neutral, const Json& decisive) {
  std::erase(queries, neutral);
  if (queries.empty()) return neutral;
  if (std::ranges::count(queries, decisive) > 0) return decisive;
  if (queries.size() == 1) return std::move(queries[0]);
  Json list = Json::array();
  for (Json& query : queries) list.push_back(std::move(query));
  return Single("bool", Single(occurrence, std::move(list)));
}

bool MayDropLongValues(const Field& field) { return field.is_in_source() && field.indexed_length >= 0; }
bool MayPredateMapping(const Field& field) { return field.is_in_source() && !field.is_complete; }

}  // namespace

Json MatchAll() { return Single("match_all", Json::object()); }
Json MatchNone() { return Single("match_none", Json::object()); }
Json Exists(const std::string& field) { return Single("exists", Single("field", field)); }

Json Not(Json query) {
  if (query == MatchAll()) return MatchNone();
  if (query == MatchNone()) return MatchAll();
  if (const auto inner = query.find("bool");
      inner != query.end() && inner->size() == 1 && inner->contains("must_not")) {
    if (Json& negated = inner->front(); negated.is_object()) return std::move(negated);
  }
  return Single("bool", Single("must_not", std::move(query)));
}

Json AllOf(std::vector<Json> queries) { return Combine(std::move(queries), "filter", MatchAll(), MatchNone()); }
Json AnyOf(std::vector<Json> queries) { return Combine(std::move(queries), "should", MatchNone(), MatchAll()); }

Json OnField(const char* type, const std::string& field, Json body) {
  return Single(type, Single(field, std::move(body)));
}

Json SeqNoRange(int64_t begin, int64_t end) { return OnField("range", "_seq_no", {{"gte", begin}, {"lt", end}}); }

std::optional<Json> Suspects(const Field& field) {
  if (!MayDropLongValues(field) && !MayPredateMapping(field)) return std::nullopt;
  Json unindexed = Not(Exists(field.indexed_as));
  if (MayPredateMapping(field) || field.text_parent.empty()) return unindexed;
  return AllOf({Exists(field.text_parent), std::move(unindexed)});
}

std::optional<Json> HasValue(const Field& field) {
  if (!Suspects(field)) return Exists(field.indexed_as);
  if (MayPredateMapping(field) || field.text_parent.empty()) return std::nullopt;
  return AnyOf({Exists(field.indexed_as), Exists(field.text_parent)});
}

}  // namespace trawl::es
