#include "fe/olap/statistics.h"

#include <algorithm>
#include <optional>
#include <set>

#include "core/exec/group_table.h"
#include "core/expr/evaluate.h"

namespace trawl::fe {

std::optional<size_t> CountPassing(const olap::Scan& scan, std::span<const olap::ColumnId> ids, const Sample& sample) {
  Batch batch{std::vector<Column>(scan.fields.size()), sample.rows};
  std::set<size_t> known;
  for (size_t i = 0; i < scan.fields.size(); ++i) {
    if (std::ranges::count(ids, scan.fields[i].id) == 0) continue;
    batch.columns[i] = sample.columns.at(scan.fields[i].id);
    known.insert(i);
  }
  Selection rows = AllRows(sample.rows);
  for (const ExprPtr& conjunct : scan.conjuncts) {
    std::set<size_t> used;
    CollectColumns(*conjunct, used);
    try {
      if (std::ranges::includes(known, used)) KeepWhereTrue(*conjunct, batch, rows);
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  return rows.size();
}

double EstimateDistinct(const Column& sampled, double rows) {
  if (sampled.size() == 0) return rows;
  const Type type = sampled.type();
  GroupTable groups({&type, 1});
  Selection sizes(sampled.size(), 0);
  for (const RowIndex group : groups.FindOrAdd({{sampled}, sampled.size()})) ++sizes[group];
  // Haas and Stokes' estimator: the more values were seen just once, the more have not been seen.
  const auto size = static_cast<double>(sampled.size());
  const auto seen_once = static_cast<double>(std::ranges::count(sizes, 1));
  const double estimate =
      size * static_cast<double>(groups.size()) / (size - seen_once + seen_once * size / std::max(rows, size));
  if (type.physical() != Physical::kInt64) return estimate;
  // Keys are mostly dense, so their range says more than a small sample can.
  const auto [least, greatest] = std::ranges::minmax(std::span(sampled.view<int64_t>().values, sampled.size()));
  return std::min(estimate, static_cast<double>(greatest) - static_cast<double>(least) + 1);
}

}  // namespace trawl::fe
