#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/es/requests.h"

namespace trawl::es {

// Cuts a range of _seq_no into pages that are neither too full nor too empty. Updates and filters leave gaps, so it
// goes by how full the last page was.
class SeqNoPager {
 public:
  SeqNoPager(SeqNoPage all, double first_width) : rest_(all), width_(first_width) {}

  std::optional<SeqNoPage> Next() {
    if (!again_.empty()) {
      const SeqNoPage page = again_.back();
      again_.pop_back();
      return page;
    }
    if (rest_.begin >= rest_.end) return std::nullopt;
    const auto width = static_cast<int64_t>(std::clamp(width_, 1.0, static_cast<double>(rest_.end - rest_.begin)));
    rest_.begin += width;
    return SeqNoPage{rest_.begin - width, rest_.begin};
  }

  // `fullness` is 1 for a page of just the wanted size.
  void Observe(SeqNoPage page, double fullness) {
    width_ = static_cast<double>(page.end - page.begin) / std::max(fullness, 1.0 / kFactor);
  }

  // Offers a page that was too full again, in parts. Returns false if it has only one part.
  bool Split(SeqNoPage page) {
    const int64_t step = (page.end - page.begin + kFactor - 1) / kFactor;
    if (page.end - page.begin <= 1) return false;
    width_ = static_cast<double>(step);
    for (int64_t end = page.end; end > page.begin; end -= step)  // so that the first is offered first
      again_.push_back({std::max(end - step, page.begin), end});
    return true;
  }

 private:
  static constexpr int kFactor = 4;

  SeqNoPage rest_;
  double width_;
  std::vector<SeqNoPage> again_;
};

}  // namespace trawl::es
