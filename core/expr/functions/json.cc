#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/decimal.h"
#include "core/column/format.h"
#include "core/expr/build.h"
#include "core/expr/functions/families.h"
#include "core/expr/json_text.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

using Text = std::string_view;

[[noreturn]] void FailBadPath(Text path) {
  Fail(ErrorCode::kBadArguments, R"(Bad JSON path '{}': its steps are .key, ."key" and [index])", Abbreviate(path));
}

std::optional<Text> Member(Text json, Text key) {
  if (json[0] != '{') return std::nullopt;
  for (JsonMemberCursor cursor(json); const std::optional<JsonMember> member = cursor.Next();) {
    const Text name = member->key.substr(1, member->key.size() - 2);
    if (std::ranges::count(name, '\\') == 0 ? name == key : UnquoteJson(member->key) == key) return member->value;
  }
  return std::nullopt;
}

std::optional<Text> Element(Text json, size_t index) {
  const std::vector<JsonMember> members = JsonMembers(json);
  return json[0] == '[' && index < members.size() ? std::optional(members[index].value) : std::nullopt;
}

// Follows a path such as $.items[0]."first name". The leading `$.` may be left out, as in StarRocks.
std::optional<Text> Extract(Text json, Text path) {
  std::optional<Text> found = json;
  for (Text rest = path.substr(path.starts_with('$') ? 1 : 0); !rest.empty();) {
    if (rest[0] == '.') rest.remove_prefix(1);
    const bool is_index = rest.starts_with('[');
    const bool is_enclosed = is_index || rest.starts_with('"');
    const size_t end =
        is_enclosed ? rest.find(is_index ? ']' : '"', 1) : std::min(rest.find_first_of(".["), rest.size());
    if (end == Text::npos || end == 0) FailBadPath(path);
    const Text step = is_enclosed ? rest.substr(1, end - 1) : rest.substr(0, end);
    rest.remove_prefix(end + (is_enclosed ? 1 : 0));
    const std::optional<size_t> index = ParseInteger<size_t>(step);
    if (is_index ? !index : !is_enclosed && step.find('*') != Text::npos) FailBadPath(path);
    if (found) found = is_index ? Element(*found, *index) : Member(*found, step);
  }
  return found;
}

Text TypeOf(Text json) {
  switch (json[0]) {
    case '{':
      return "OBJECT";
    case '[':
      return "ARRAY";
    case '"':
      return "STRING";
    case 'n':
      return "NULL";
    case 't':
    case 'f':
      return "BOOLEAN";
    default:
      return json.find_first_of(".eE") == Text::npos ? "INTEGER" : "DOUBLE";
  }
}

std::optional<std::string> Keys(Text json) {
  if (json[0] != '{') return std::nullopt;
  return fmt::format("[{}]", JoinWith(JsonMembers(json), ",", [](const JsonMember& member) { return member.key; }));
}

// As in MySQL: an array holds what any of its elements holds, and an object those with a part of its members.
bool Contains(Text json, Text wanted) {
  if (json[0] == '[' && wanted[0] != '[')
    return std::ranges::any_of(JsonMembers(json),
                               [&](const JsonMember& member) { return Contains(member.value, wanted); });
  if (TypeOf(json) == "DOUBLE" || TypeOf(wanted) == "DOUBLE")
    return ParseFloating<double>(json) == ParseFloating<double>(wanted);
  if (TypeOf(json) != TypeOf(wanted)) return false;
  if (json[0] != '[' && json[0] != '{') return UnquoteJson(json) == UnquoteJson(wanted);
  const std::vector<JsonMember> members = JsonMembers(json);
  return std::ranges::all_of(JsonMembers(wanted), [&](const JsonMember& part) {
    return std::ranges::any_of(members, [&](const JsonMember& member) {
      const bool is_alike = json[0] == '{' ? UnquoteJson(member.key) == UnquoteJson(part.key)
                                           : (member.value[0] == '[') == (part.value[0] == '[');
      return is_alike && Contains(member.value, part.value);
    });
  });
}

// json_array(value ...), or json_object(key, value ...).
void AddConstructor(FunctionRegistry& registry, const char* name, bool is_object) {
  const auto resolve = [=](Arguments arguments) {
    if (is_object && arguments.size() % 2 == 1)
      Fail(ErrorCode::kArgumentCount, "{} takes keys and values in pairs", name);
    Signature signature{TypesOf(arguments), kJson};
    for (size_t i = 0; is_object && i < arguments.size(); i += 2) signature.parameters[i] = kString;
    return signature;
  };
  const auto kernel = [=](std::span<const Column> arguments, size_t rows) {
    ColumnBuilder result(kJson);
    std::string json;
    for (size_t row = 0; row < rows; ++row) {
      json.assign(1, is_object ? '{' : '[');
      for (size_t i = 0; i < arguments.size(); ++i) {
        if (is_object && i % 2 == 0 && arguments[i].IsNull(row))
          Fail(ErrorCode::kBadArguments, "A key of {} is NULL", name);
        if (i > 0) json += is_object && i % 2 == 1 ? ':' : ',';
        AppendJson(arguments[i], row, json);
        CheckResultSize(json.size());
      }
      result.AppendString(json += is_object ? '}' : ']');
    }
    return result.Finish();
  };
  registry.Add({name, {0, Arity::kAny}, resolve, [kernel](Arguments, Type) { return kernel; }});
}

void AddTypedGetter(FunctionRegistry& registry, const char* name, Type type) {
  registry.AddExpansion(name, {2},
                        [type](const ExprList& all) { return MakeCast(MakeCall("json_extract", all), type); });
}

}  // namespace

void AddJsonFunctions(FunctionRegistry& registry) {
  registry.Add("json_extract", {{kJson, kString}, kJson},
               MakeKernel(kJson, [](Text json, Text path) { return Extract(json, path); }));
  registry.AddAlias("json_query", "json_extract");
  AddTypedGetter(registry, "get_json_string", kString);
  AddTypedGetter(registry, "get_json_int", kBigInt);
  AddTypedGetter(registry, "get_json_double", kDouble);
  registry.AddAlias("json_value", "get_json_string");
  registry.Add("json_exists", {{kJson, kString}, kBoolean},
               MakeKernel(kBoolean, [](Text json, Text path) { return Extract(json, path).has_value(); }));
  registry.Add("json_type", {{kJson}, kString}, MakeKernel(kString, [](Text json) { return TypeOf(json); }));
  registry.Add("json_keys", {{kJson}, kJson}, MakeKernel(kJson, [](Text json) { return Keys(json); }));
  registry.Add("json_length", {{kJson}, kBigInt}, MakeKernel(kBigInt, [](Text json) -> int64_t {
                 return json[0] == '[' || json[0] == '{' ? std::ssize(JsonMembers(json)) : 1;
               }));
  for (const char* name : {"json_keys", "json_length"}) {
    registry.AddExpansion(name, {2},
                          [name](const ExprList& all) { return MakeCall(name, {MakeCall("json_extract", all)}); });
  }
  registry.AddExpansion("json_valid", {1}, [](const ExprList& text) {
    const ExprPtr is_valid = MakeNot(MakeCall("isnull", {MakeCast(text[0], kJson)}));
    return MakeCase({MakeCall("isnull", text), MakeNull(), is_valid});
  });
  AddConstructor(registry, "json_array", false);
  AddConstructor(registry, "json_object", true);
  registry.Add("json_contains", {{kJson, kJson}, kBoolean},
               MakeKernel(kBoolean, [](Text json, Text wanted) { return Contains(json, wanted); }));
  registry.AddExpansion("json_contains", {3}, [](const ExprList& all) {
    return MakeCall("json_contains", {MakeCall("json_extract", {all[0], all[2]}), all[1]});
  });
  registry.Add("json_quote", {{kString}, kString}, MakeKernel(kString, [](Text text) {
                 std::string json;
                 AppendJsonString(text, json);
                 return json;
               }));
  registry.AddExpansion("parse_json", {1}, [](const ExprList& text) { return MakeCast(text[0], kJson); });
  registry.AddExpansion("json_unquote", {1}, [](const ExprList& json) {
    return MakeCoalesce({MakeCast(MakeCast(json[0], kJson), kString), MakeCast(json[0], kString)});
  });
}

}  // namespace trawl
