#include "core/expr/like_pattern.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <re2/re2.h>

namespace trawl {
namespace {

RC_GTEST_PROP(LikePattern, AgreesWithARegularExpression, ()) {
  const std::vector<std::pair<std::string, std::string>> pieces = {{"a", "a"},  {"b", "b"}, {"é", "é"},
                                                                   {"%", ".*"}, {"_", "."}, {"\\%", "%"}};
  const std::vector<std::string> characters = {"a", "a", "b", "é", "%"};
  for (int round = 0; round < 50; ++round) {
    std::string pattern;
    std::string regex;
    std::string text;
    for (int i = *rc::gen::inRange(0, 7); i > 0; --i) {
      const auto [like, same] = *rc::gen::elementOf(pieces);
      pattern += like;
      regex += same;
    }
    for (int i = *rc::gen::inRange(0, 40); i > 0; --i) text += *rc::gen::elementOf(characters);
    RC_ASSERT(LikePattern(pattern).Matches(text) == RE2::FullMatch(text, RE2(regex)));
  }
}

}  // namespace
}  // namespace trawl
