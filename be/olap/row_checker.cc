#include "be/olap/row_checker.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/format.h"
#include "core/expr/evaluate.h"
#include "core/load/text_format.h"

namespace trawl::be {
namespace {

constexpr int kOrdinalBitsPerWriter = 44;

olap::PartitionFinder FinderFor(const olap::Write& write) {
  std::vector<olap::KeyRange> ranges;
  ranges.reserve(write.partitions.size());
  for (const olap::Write::Partition& partition : write.partitions) ranges.push_back(partition.range);
  return {ranges, write.schema.TypesOf(write.distribution.partition_columns)};
}

}  // namespace

Batch ColumnsWithIds(const Batch& values, const olap::Schema& schema, const std::vector<olap::ColumnId>& ids) {
  Batch some{{}, values.rows};
  for (const olap::ColumnId id : ids) some.columns.push_back(values.columns[schema.PositionOf(id)]);
  return some;
}

RowChecker::RowChecker(const olap::Write& write, std::span<const Type> input_types, int writer,
                       olap::WriteReport& report)
    : write_(write),
      report_(report),
      partitions_(FinderFor(write)),
      next_ordinal_(int64_t{writer} << kOrdinalBitsPerWriter) {
  const TimeZone zone = TimeZone::Named(write.time_zone);
  for (size_t i = 0; write.inserts && i < write.schema.columns.size(); ++i)
    assigners_.emplace_back(input_types[i], write.schema.columns[i].def, zone);
}

void RowChecker::Reject(size_t row, std::string_view problem) {
  is_bad_[row] = 1;
  if (!first_problem_ || row < first_problem_->first) first_problem_.emplace(row, problem);
}

Column RowChecker::TakeOrdinals(size_t count) {
  ColumnBuilder ordinals(kBigInt);
  auto* first = ordinals.Resize<int64_t>(count);
  std::iota(first, first + count, std::exchange(next_ordinal_, next_ordinal_ + static_cast<int64_t>(count)));
  return ordinals.Finish();
}

RowChecker::Rows RowChecker::Check(const Batch& input) {
  using Extra = load::TextScan::Extra;
  const auto extra = [&](Extra which) { return input.columns[assigners_.size() + which]; };
  is_bad_ = Buffer<uint8_t>(input.rows, 0);
  first_problem_.reset();
  if (write_.reads_text) {
    const Column problems = extra(Extra::kProblem);
    const ColumnView<StringRef> view = problems.view<StringRef>();
    for (size_t row = 0; row < input.rows; ++row) {
      if (view[row].size() > 0) Reject(row, view[row].view());
    }
  }
  Batch values{{}, input.rows};
  for (size_t i = 0; i < assigners_.size(); ++i)
    values.columns.push_back(assigners_[i].Assign(input.columns[i], std::bind_front(&RowChecker::Reject, this)));
  values.columns.push_back(write_.reads_text ? extra(Extra::kOrdinal) : TakeOrdinals(input.rows));

  Selection kept = AllRows(input.rows);
  kept.resize(std::remove_if(kept.begin(), kept.end(), [&](RowIndex row) { return is_bad_[row] != 0; }) - kept.begin());
  const size_t well_formed = kept.size();
  if (write_.filter) KeepWhereTrue(**write_.filter, values, kept);
  const size_t unselected = well_formed - kept.size();

  const Batch keys = ColumnsWithIds(values, write_.schema, write_.distribution.partition_columns);
  const Selection partition_of = partitions_.Find(keys);
  Selection good;
  Selection partitions;
  good.reserve(kept.size());
  partitions.reserve(kept.size());
  for (const RowIndex row : kept) {
    if (partition_of[row] != olap::kNoPartition) {
      good.push_back(row);
      partitions.push_back(partition_of[row]);
      continue;
    }
    const auto text = [&](const Column& key) { return Abbreviate(ToText(key.ValueAt(row), key.type())); };
    const auto name = [&](olap::ColumnId id) { return write_.schema.Column(id).def.name; };
    Reject(row, fmt::format("the value '{}' of column '{}' is in no partition that is being written",
                            JoinWith(keys.columns, ", ", text),
                            JoinWith(write_.distribution.partition_columns, ", ", name)));
  }

  report_.rows += std::ssize(good);
  report_.unselected_rows += static_cast<int64_t>(unselected);
  report_.bad_rows += static_cast<int64_t>(input.rows - unselected - good.size());
  if (first_problem_ && report_.first_problem.empty()) {
    const auto& [row, problem] = *first_problem_;
    report_.first_bad_ordinal = values.columns.back().ValueAt(row).int64();
    report_.first_problem = write_.reads_text
                                ? fmt::format("Line {}: {}", extra(Extra::kLine).ValueAt(row).int64(), problem)
                            : write_.numbers_rows ? fmt::format("Row {}: {}", report_.first_bad_ordinal + 1, problem)
                                                  : "Bad row: " + problem;
    const bool is_null = problem.ends_with("cannot be NULL");
    if (!write_.tolerates_bad_rows)
      throw Error(is_null ? ErrorCode::kNullInNotNull : ErrorCode::kBadValue, report_.first_problem);
  }
  return {good.size() == input.rows ? values : values.Take(Share(std::move(good))), std::move(partitions)};
}

}  // namespace trawl::be
