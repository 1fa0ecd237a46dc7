#include "core/es/seq_no_pager.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <optional>
#include <set>

namespace trawl::es {
namespace {

RC_GTEST_PROP(SeqNoPager, CoversEveryNumberOnceInFewPagesAcrossGaps,
              (const std::vector<std::pair<uint32_t, uint8_t>>& runs)) {
  constexpr int kCapacity = 30;
  std::set<int64_t> written;
  for (const auto& [first, count] : runs) {
    for (int64_t i = 0; i < count; ++i) written.insert(first + i);
  }
  SeqNoPager pager({0, int64_t{1} << 33}, kCapacity);
  std::multiset<int64_t> read;
  size_t pages = 0;
  for (; const std::optional<es::SeqNoPage> page = pager.Next(); ++pages) {
    const std::vector<int64_t> found(written.lower_bound(page->begin), written.lower_bound(page->end));
    if (found.size() > kCapacity) {
      RC_ASSERT(pager.Split(*page));
    } else {
      read.insert(found.begin(), found.end());
      pager.Observe(*page, static_cast<double>(found.size()) / (kCapacity / 2.0));
    }
  }
  RC_ASSERT(std::ranges::equal(read, written));
  RC_ASSERT(pages <= 100 * (runs.size() + 1) + written.size());
}

}  // namespace
}  // namespace trawl::es
