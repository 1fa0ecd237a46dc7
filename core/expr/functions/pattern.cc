#include <re2/re2.h>

#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/expr/build.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"
#include "core/expr/like_pattern.h"

namespace trawl {
namespace {

using Text = std::string_view;

class Regex {
 public:
  explicit Regex(Text pattern) : regex_(pattern, RE2::Quiet) {
    if (!regex_.ok()) {
      Fail(ErrorCode::kBadArguments, "Bad regular expression '{}': {}", Abbreviate(pattern),
           Abbreviate(regex_.error()));
    }
  }

  bool Matches(Text text) const { return RE2::PartialMatch(text, regex_); }

  // Calls `visit` with that group of each match, until that returns false.
  template <typename Visit>
  void ForEachMatch(Text text, int64_t group, Visit visit) const {
    if (group < 0 || group > regex_.NumberOfCapturingGroups()) {
      Fail(ErrorCode::kBadArguments, "The regular expression '{}' has no group {}", Abbreviate(regex_.pattern()),
           group);
    }
    std::vector<re2::StringPiece> groups(group + 1);
    for (size_t at = 0; at <= text.size() && regex_.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(),
                                                          static_cast<int>(groups.size()));) {
      if (!visit(Text(groups.back().data(), groups.back().size()))) return;
      at = groups[0].data() + groups[0].size() - text.data();
      if (groups[0].empty()) at += std::max<size_t>(CharacterOffset(text.substr(at), 1), 1);
    }
  }

  std::optional<Text> Extract(Text text, int64_t group) const {
    std::optional<Text> first;
    ForEachMatch(text, group, [&](Text found) { return first = found, false; });
    return first;
  }

  std::string ExtractAll(Text text, int64_t group) const {
    std::string array = "[";
    ForEachMatch(text, group,
                 [&](Text found) { return AppendJsonString(found, array += array.size() > 1 ? "," : ""), true; });
    return array += ']';
  }

  int64_t Count(Text text) const {
    int64_t count = 0;
    ForEachMatch(text, 0, [&](Text) { return ++count, true; });
    return count;
  }

  int64_t Position(Text text) const {
    const std::optional<Text> first = Extract(text, 0);
    return first ? static_cast<int64_t>(CountCharacters({text.data(), first->data()})) + 1 : 0;
  }

  // A group is written $1, as in MySQL, or \1, as in StarRocks.
  std::string Replace(Text text, Text replacement) const {
    std::string rewrite;
    for (size_t i = 0; i < replacement.size(); ++i) {
      const char next = i + 1 < replacement.size() ? replacement[i + 1] : '\0';
      if (replacement[i] == '\\' && (next == '$' || next == '\\')) {
        rewrite += replacement[++i] == '$' ? "$" : "\\\\";
      } else {
        rewrite += replacement[i] == '$' && IsDigit(next) ? '\\' : replacement[i];
      }
    }
    std::string result;
    if (!regex_.CheckRewriteString(rewrite, &result)) Fail(ErrorCode::kBadArguments, "Bad replacement: {}", result);
    result = text;
    RE2::GlobalReplace(&result, regex_, rewrite);
    return result;
  }

 private:
  RE2 regex_;
};

// For functions of (text, pattern, extra...). A constant pattern is compiled once.
template <typename Pattern, typename... Extra, typename Apply>
void AddMatcher(FunctionRegistry& registry, const std::string& name, const Signature& signature, Apply apply) {
  registry.Add({name, {signature.parameters.size()}, Fixed(signature), [apply](Arguments arguments, Type type) {
                  std::shared_ptr<const Pattern> constant;
                  if (arguments[1]->is_literal() && !arguments[1]->is_null()) {
                    constant = std::make_shared<const Pattern>(arguments[1]->value.text());
                  }
                  return MakeKernel(type, [apply, constant](Text text, Text pattern, Extra... extra) {
                    return constant ? apply(*constant, text, extra...) : apply(Pattern(pattern), text, extra...);
                  });
                }});
}

}  // namespace

void AddPatternFunctions(FunctionRegistry& registry) {
  const auto matches = [](const auto& pattern, Text text) { return pattern.Matches(text); };
  AddMatcher<LikePattern>(registry, "like", {{kString, kString}, kBoolean}, matches);
  registry.AddExpansion("like", {3}, [](const ExprList& arguments) {
    return MakeCall("like", {arguments[0], MakeCall("$like_escape", {arguments[1], arguments[2]})});
  });
  registry.Add("$like_escape", {{kString, kString}, kString}, MakeKernel(kString, [](Text pattern, Text escape) {
                 return LikePattern::WithStandardEscape(pattern, escape);
               }));

  AddMatcher<Regex>(registry, "regexp", {{kString, kString}, kBoolean}, matches);
  registry.AddAlias("regexp_like", "regexp");
  AddMatcher<Regex>(registry, "regexp_substr", {{kString, kString}, kString},
                    [](const Regex& regex, Text text) { return regex.Extract(text, 0); });
  AddMatcher<Regex, int64_t>(
      registry, "regexp_extract", {{kString, kString, kBigInt}, kString},
      [](const Regex& regex, Text text, int64_t group) { return regex.Extract(text, group).value_or(""); });
  AddMatcher<Regex, int64_t>(
      registry, "regexp_extract_all", {{kString, kString, kBigInt}, Type::ArrayOf(kString)},
      [](const Regex& regex, Text text, int64_t group) { return regex.ExtractAll(text, group); });
  AddMatcher<Regex>(registry, "regexp_count", {{kString, kString}, kBigInt},
                    [](const Regex& regex, Text text) { return regex.Count(text); });
  AddMatcher<Regex>(registry, "regexp_instr", {{kString, kString}, kBigInt},
                    [](const Regex& regex, Text text) { return regex.Position(text); });
  AddMatcher<Regex, Text>(registry, "regexp_replace", {{kString, kString, kString}, kString},
                          [](const Regex& regex, Text text, Text by) { return regex.Replace(text, by); });
}

}  // namespace trawl
