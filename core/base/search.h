#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>

namespace trawl {

// Both give the first position from `begin` up to `end` that fails `is_before`, which all later ones fail too.

template <typename IsBefore>
size_t Bisect(size_t begin, size_t end, IsBefore is_before) {
  const auto all = std::views::iota(static_cast<int64_t>(begin), static_cast<int64_t>(end));
  return begin + static_cast<size_t>(std::ranges::partition_point(all, is_before) - all.begin());
}

// Quicker where that is near `begin`.
template <typename IsBefore>
size_t Gallop(size_t begin, size_t end, IsBefore is_before) {
  size_t step = 1;
  for (; begin + step <= end && is_before(begin + step - 1); step *= 2) begin += step;
  return Bisect(begin, std::min(begin + step - 1, end), is_before);
}

}  // namespace trawl
