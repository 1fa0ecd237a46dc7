#pragma once

#include <algorithm>
#include <cstddef>

namespace trawl {

// Both give the first position from `begin` up to `end` that fails `is_before`, which all later ones fail too.

template <typename IsBefore>
size_t Bisect(size_t begin, size_t end, IsBefore is_before) {
  while (begin < end) {
    const size_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

// Quicker where that is near `begin`.
template <typename IsBefore>
size_t Gallop(size_t begin, size_t end, IsBefore is_before) {
  size_t step = 1;
  for (; begin + step <= end && is_before(begin + step - 1); step *= 2) begin += step;
  return Bisect(begin, std::min(begin + step - 1, end), is_before);
}

}  // namespace trawl
