#pragma once

#include <utility>
#include <variant>

namespace trawl {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

// Calls the one of `cases` that takes the variant's alternative.
template <typename Variant, typename... Cases>
decltype(auto) Match(Variant&& variant, Cases... cases) {
  return std::visit(Overloaded<Cases...>{std::move(cases)...}, std::forward<Variant>(variant));
}

}  // namespace trawl
