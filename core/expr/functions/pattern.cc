#include <re2/re2.h>

#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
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

  std::optional<Text> Extract(Text text, int64_t group) const {
    if (group < 0 || group > regex_.NumberOfCapturingGroups()) {
      Fail(ErrorCode::kBadArguments, "The regular expression '{}' has no group {}", Abbreviate(regex_.pattern()),
           group);
    }
    std::vector<re2::StringPiece> groups(group + 1);
    if (!regex_.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()))) return {};
    return Text(groups.back().data(), groups.back().size());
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
    return MakeCall("like", {arguments[0], MakeCall("like_escape", {arguments[1], arguments[2]})});
  });
  registry.Add("like_escape", {{kString, kString}, kString}, MakeKernel(kString, [](Text pattern, Text escape) {
                 return LikePattern::WithStandardEscape(pattern, escape);
               }));

  AddMatcher<Regex>(registry, "regexp", {{kString, kString}, kBoolean}, matches);
  registry.AddAlias("regexp_like", "regexp");
  AddMatcher<Regex>(registry, "regexp_substr", {{kString, kString}, kString},
                    [](const Regex& regex, Text text) { return regex.Extract(text, 0); });
  AddMatcher<Regex, int64_t>(
      registry, "regexp_extract", {{kString, kString, kBigInt}, kString},
      [](const Regex& regex, Text text, int64_t group) { return regex.Extract(text, group).value_or(""); });
  AddMatcher<Regex, Text>(registry, "regexp_replace", {{kString, kString, kString}, kString},
                          [](const Regex& regex, Text text, Text by) { return regex.Replace(text, by); });
}

}  // namespace trawl
