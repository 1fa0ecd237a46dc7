#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "be/cache/compact_column.h"
#include "core/column/batch.h"
#include "core/expr/expr.h"

namespace trawl::be {

// The rows of a page or a block that a scan still wants. A column is fetched when it is first needed, and is unpacked
// for those rows alone.
class CompactRows {
 public:
  CompactRows(size_t columns, size_t rows, std::function<CompactColumn(size_t column)> fetch);

  size_t size() const { return unpacked_.rows; }
  // Their places among all the rows, ascending.
  Selection Places() const;
  // These two are for before any filter.
  void Keep(Selection places);
  void KeepBetween(size_t begin, size_t end);

  void Filter(const Expr& test);
  const Column& Get(size_t column);

 private:
  void Unpack(const Expr& expr);
  void Narrow(SelectionPtr places);

  const std::function<CompactColumn(size_t)> fetch_;
  std::vector<std::optional<CompactColumn>> fetched_;
  SelectionPtr places_;  // null for all
  Batch unpacked_;       // a column that has not been is empty
};

}  // namespace trawl::be
