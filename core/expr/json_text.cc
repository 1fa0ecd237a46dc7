#include "core/expr/json_text.h"

#include <simdjson.h>

#include <utility>

#include "core/column/format.h"
#include "core/expr/cast.h"

namespace trawl {
namespace {

simdjson::simdjson_result<simdjson::dom::element> Parse(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  return parser.parse(text.data(), text.size());
}

// The end of the key or value that begins at `at`, in JSON known to be valid and compact.
size_t EndOfToken(std::string_view json, size_t at) {
  for (int depth = 0;; ++at) {
    const char c = json[at];
    if (c == '"') {
      for (++at; json[at] != '"'; ++at) at += json[at] == '\\' ? 1 : 0;
    } else if (c == '[' || c == '{') {
      ++depth;
    } else if (c == ']' || c == '}' ? depth-- == 0 : depth == 0 && (c == ',' || c == ':')) {
      return at;
    }
  }
}

}  // namespace

std::optional<std::string> CompactJson(std::string_view text) {
  std::string compact(text.size() + simdjson::SIMDJSON_PADDING, '\0');
  size_t size = 0;
  if (Parse(text).error() != simdjson::SUCCESS ||
      simdjson::minify(text.data(), text.size(), compact.data(), size) != simdjson::SUCCESS) {
    return std::nullopt;
  }
  compact.resize(size);
  return compact;
}

std::optional<std::string> UnquoteJson(std::string_view json) {
  if (json == "null") return std::nullopt;
  if (json.size() < 2 || json[0] != '"') return std::string(json);
  if (json.find('\\') == std::string_view::npos) return std::string(json.substr(1, json.size() - 2));
  return std::string(Parse(json).get_string().value());
}

std::string_view JsonMemberCursor::NextToken() {
  const size_t begin = std::exchange(at_, EndOfToken(json_, at_) + 1);
  return json_.substr(begin, at_ - 1 - begin);
}

std::optional<JsonMember> JsonMemberCursor::Next() {
  if (at_ + 1 >= json_.size()) return std::nullopt;
  const std::string_view key = json_[0] == '{' ? NextToken() : std::string_view();
  return JsonMember{key, NextToken()};
}

std::vector<JsonMember> JsonMembers(std::string_view json) {
  std::vector<JsonMember> members;
  members.reserve(8);
  for (JsonMemberCursor cursor(json); const std::optional<JsonMember> member = cursor.Next();)
    members.push_back(*member);
  return members;
}

ArrayElements SplitArrays(const Column& arrays, Type element) {
  ArrayElements split;
  ColumnBuilder texts(kJson);
  const ColumnView<StringRef> view = arrays.view<StringRef>();
  for (size_t row = 0; row < arrays.size(); ++row) {
    if (!view[row].view().starts_with('[')) {
      split.rows.emplace_back();
      continue;
    }
    const size_t begin = texts.size();
    for (JsonMemberCursor cursor(view[row].view()); const std::optional<JsonMember> member = cursor.Next();) {
      member->value == "null" ? texts.AppendNull() : texts.AppendString(member->value);
    }
    split.rows.emplace_back(ArrayElements::Span{begin, texts.size()});
  }
  split.elements = texts.Finish();
  const size_t count = split.elements.size();
  if (element.is_null()) {
    split.elements = Column::Constant(element, {}, count);
  } else if (element != kJson) {
    split.elements = CastKernel(kJson, element)({&split.elements, 1}, count);
  }
  return split;
}

Column JoinArrays(const ArrayElements& arrays) {
  ColumnBuilder result(Type::ArrayOf(arrays.elements.type()));
  std::string text;
  for (const std::optional<ArrayElements::Span>& span : arrays.rows) {
    if (!span) {
      result.AppendNull();
      continue;
    }
    text.assign(1, '[');
    for (size_t i = span->begin; i < span->end; ++i) {
      if (i > span->begin) text += ',';
      AppendJson(arrays.elements, i, text);
    }
    result.AppendString(text += ']');
  }
  return result.Finish();
}

}  // namespace trawl
