#pragma once

#include <cstdlib>
#include <string_view>

namespace trawl::test {

// Each target defines it. It may fail with an Error; anything else that it throws is a finding.
void Fuzz(std::string_view input);

inline void Require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace trawl::test
