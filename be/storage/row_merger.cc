#include "be/storage/row_merger.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/expr/aggregate.h"
#include "core/olap/assigner.h"

namespace trawl::be {
namespace {

using olap::Merge;

Column Latest(const Column& values, std::span<const RowIndex> groups, size_t group_count, bool skips_nulls) {
  Selection chosen(group_count);
  for (RowIndex row = 0; row < groups.size(); ++row) chosen[groups[row]] = row;
  for (RowIndex row = 0; skips_nulls && row < groups.size(); ++row) {
    if (!values.IsNull(row)) chosen[groups[row]] = row;
  }
  return values.Take(Share(std::move(chosen)));
}

Column Aggregated(const Column& values, std::span<const RowIndex> groups, size_t group_count,
                  const olap::TableColumn& column) {
  const AggregateKind kind = column.merge == Merge::kSum   ? AggregateKind::kSum
                             : column.merge == Merge::kMin ? AggregateKind::kMin
                                                           : AggregateKind::kMax;
  const std::unique_ptr<Accumulator> accumulator = Accumulator::Make(kind, values.type());
  accumulator->GrowTo(group_count);
  accumulator->Update(values, groups);
  const Column result = accumulator->Finish();
  return olap::Assigner(result.type(), column.def, {}).Assign(result, [](size_t, const std::string& problem) {
    Fail(ErrorCode::kOutOfRange, "A sum is out of range: {}", problem);
  });
}

}  // namespace

RowMerger::RowMerger(const olap::Schema& schema) : shape_(olap::RowShape(schema)) {
  for (const olap::Field& field : shape_.fields) columns_.push_back(schema.Column(field.id));
}

bool RowMerger::only_replaces() const {
  return std::ranges::all_of(columns_, [](const olap::TableColumn& column) { return column.merge == Merge::kReplace; });
}

Batch RowMerger::Merge(const Batch& rows, std::span<const RowIndex> groups, size_t group_count) const {
  Batch merged{{}, group_count};
  for (size_t i = 0; i < columns_.size(); ++i) {
    const olap::Merge merge = columns_[i].merge;
    merged.columns.push_back(merge <= Merge::kReplaceIfNotNull
                                 ? Latest(rows.columns[i], groups, group_count, merge == Merge::kReplaceIfNotNull)
                                 : Aggregated(rows.columns[i], groups, group_count, columns_[i]));
  }
  return merged;
}

Batch RowMerger::AddSorted(Batch rows) {
  BatchBuilder joined(shape_.types());
  if (open_row_.rows > 0) joined.Append(open_row_);
  joined.Append(rows);
  rows = joined.Finish();

  const RowOrder order(shape_.order());
  Selection groups(rows.rows, 0);
  for (size_t row = 1; row < rows.rows; ++row)
    groups[row] = groups[row - 1] + (order.Precedes(rows, row - 1, rows, row) ? 1 : 0);
  const size_t count = groups[rows.rows - 1] + 1;
  if (count < rows.rows) rows = Merge(rows, groups, count);
  open_row_ = rows.Slice(count - 1, count);
  return rows.Slice(0, count - 1);
}

}  // namespace trawl::be
