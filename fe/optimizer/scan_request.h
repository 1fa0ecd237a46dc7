#pragma once

#include <map>

#include "core/expr/build.h"
#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// Says what one scan wants of its table, by position. The outputs come first.
class ScanRequester {
 public:
  explicit ScanRequester(const logical::Columns& columns) : columns_(columns) {}

  ScanRequest Request(const logical::Scan& scan, const logical::Aggregate* above) && {
    for (const logical::ColumnId id : scan.outputs) request_.outputs.push_back(PositionOf(id));
    for (const ExprPtr& conjunct : scan.conjuncts) request_.conjuncts.push_back(ByPosition(conjunct));
    for (const SortKey& key : scan.order)
      request_.order.push_back({PositionOf(key.column), key.descending, key.nulls_first});
    request_.limit = scan.limit;
    if (above != nullptr) {
      AggregateSpec& aggregate = request_.aggregate.emplace();
      for (const ExprPtr& key : above->keys) aggregate.keys.push_back(ByPosition(key));
      for (const auto& call : above->calls) aggregate.calls.push_back({call.kind, ByPosition(call.argument)});
    }
    return std::move(request_);
  }

 private:
  size_t PositionOf(logical::ColumnId id) {
    const auto [entry, is_new] = positions_.try_emplace(id, positions_.size());
    if (is_new) request_.columns.push_back(columns_[id]);
    return entry->second;
  }

  ExprPtr ByPosition(const ExprPtr& expr) {
    return RenumberColumns(expr, [&](logical::ColumnId id) { return PositionOf(id); });
  }

  const logical::Columns& columns_;
  ScanRequest request_;
  std::map<logical::ColumnId, size_t> positions_;
};

}  // namespace trawl::fe
