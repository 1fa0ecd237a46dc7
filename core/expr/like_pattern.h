#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trawl {

// A LIKE pattern, whose escape character is the backslash.
class LikePattern {
 public:
  enum class Kind : uint8_t { kText, kOneCharacter, kAnyRun };
  struct Part {
    Kind kind;
    std::string text;
  };

  explicit LikePattern(std::string_view pattern);

  // The same pattern with the backslash in place of another escape character, or of none.
  static std::string WithStandardEscape(std::string_view pattern, std::string_view escape);

  const std::vector<Part>& parts() const { return parts_; }
  bool Matches(std::string_view text) const;

 private:
  std::vector<Part> parts_;  // no two neighbours are both text, or both runs
};

}  // namespace trawl
