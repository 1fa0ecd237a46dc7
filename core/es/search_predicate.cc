#include "core/es/search_predicate.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/es/dsl.h"

namespace trawl::es {
namespace {

Json ParseEsQuery(const std::string& text) {
  constexpr int kMaxDepth = 100;
  const auto check_depth = [&](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMaxDepth) Fail(ErrorCode::kBadArguments, "The query of esquery is over {} levels deep", kMaxDepth);
    return true;
  };
  Json query;
  try {
    query = Json::parse(text, check_depth);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    Fail(ErrorCode::kBadArguments, "The query of esquery is not JSON:{}",
         Abbreviate(what.substr(what.find(']') + 1), 200));
  }
  if (!query.is_object() || query.size() != 1) {
    Fail(ErrorCode::kBadArguments, R"(The query of esquery must be an object with one key, such as {{"match": ...}})");
  }
  return query;
}

}  // namespace

bool IsSearchPredicate(const Expr& expr) {
  return expr.is_call("esquery") || expr.is_call("match") || expr.is_call("query_string");
}

bool ContainsSearchPredicate(const Expr& expr) {
  return IsSearchPredicate(expr) ||
         std::ranges::any_of(expr.children, [](const ExprPtr& child) { return ContainsSearchPredicate(*child); });
}

Json SearchQuery(const Expr& predicate, std::span<const Field> fields) {
  const std::string& text = predicate.children.back()->value.text();
  if (!IsValidUtf8(text)) Fail(ErrorCode::kBadArguments, "The query of {} is not UTF-8", predicate.function);
  if (predicate.is_call("esquery")) return ParseEsQuery(text);
  if (predicate.is_call("query_string")) return OnField("query_string", "query", text);
  std::vector<Json> matches;
  for (size_t i = 0; i + 1 < predicate.children.size(); ++i) {
    const Expr& column = *predicate.children[i];
    if (!column.is_column()) Fail(ErrorCode::kBadArguments, "MATCH takes columns of the table itself");
    matches.push_back(OnField("match", fields[column.column].name, text));
  }
  return AnyOf(std::move(matches));
}

}  // namespace trawl::es
