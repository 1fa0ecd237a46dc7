#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/column/batch.h"

namespace trawl {

struct SortKey {
  size_t column;
  bool descending = false;
  bool nulls_first = true;
};

std::vector<SortKey> AscendingKeys(size_t first_columns);

// The order of rows under some sort keys.
class RowOrder {
 public:
  explicit RowOrder(std::vector<SortKey> keys) : keys_(std::move(keys)) {}
  static RowOrder Ascending(size_t first_columns) { return RowOrder(AscendingKeys(first_columns)); }

  // A number for each row that sorts as its first key does, but may tie where the keys differ. Most comparisons are
  // of these alone.
  Buffer<uint64_t> Prefixes(const Batch& batch) const;

  // Puts some rows of the batch in order. `between_steps` may throw.
  void Sort(const Batch& batch, Selection& rows, const std::function<void()>& between_steps) const;

  // For each row but the first, whether it differs from the one before.
  Buffer<uint8_t> Changes(const Batch& batch) const;

  bool Precedes(const Batch& a, size_t a_row, const Batch& b, size_t b_row) const;

 private:
  std::vector<SortKey> keys_;
};

}  // namespace trawl
