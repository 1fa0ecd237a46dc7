#include "be/cache/compact_rows.h"

#include "core/expr/evaluate.h"

namespace trawl::be {

CompactRows::CompactRows(size_t columns, size_t rows, std::function<CompactColumn(size_t)> fetch)
    : fetch_(std::move(fetch)), fetched_(columns), unpacked_{std::vector<Column>(columns), rows} {}

Selection CompactRows::Places() const {
  if (!places_) return AllRows(size());
  Selection copy;
  copy.append(*places_);
  return copy;
}

void CompactRows::Keep(Selection places) {
  if (places.size() < size()) Narrow(Share(std::move(places)));
}

void CompactRows::KeepBetween(size_t begin, size_t end) {
  if (end - begin < size()) Narrow(SelectRange(begin, end));
}

void CompactRows::Filter(const Expr& test) {
  if (size() == 0) return;
  Unpack(test);
  Selection passing = RowsWhereTrue(test, unpacked_);
  for (size_t i = 0; places_ && passing.size() < size() && i < passing.size(); ++i) passing[i] = (*places_)[passing[i]];
  Keep(std::move(passing));
}

const Column& CompactRows::Get(size_t column) {
  Column& unpacked = unpacked_.columns[column];
  if (unpacked.size() > 0) return unpacked;
  std::optional<CompactColumn>& compact = fetched_[column];
  if (!compact) compact = fetch_(column);
  return unpacked = places_ ? compact->Unpack(places_) : compact->Unpack();
}

void CompactRows::Unpack(const Expr& expr) {
  if (expr.is_column()) Get(expr.column);
  for (const ExprPtr& step : expr.steps()) Unpack(*step);
}

void CompactRows::Narrow(SelectionPtr places) {
  places_ = std::move(places);
  unpacked_.rows = places_->size();
  for (Column& column : unpacked_.columns) column = {};
}

}  // namespace trawl::be
