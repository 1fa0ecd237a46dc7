#include "fe/olap/index_choice.h"

#include <algorithm>
#include <optional>
#include <set>

#include "fe/olap/pruning.h"
#include "fe/olap/statistics.h"

namespace trawl::fe {
namespace {

// The share of the rows past which a scan is as cheap: when they must be fetched, and when the index has all.
constexpr double kMaxFetched = 0.05;
constexpr double kMaxCovered = 0.5;

// Of the conjuncts that use no other columns.
double Selectivity(const olap::Scan& scan, std::span<const olap::ColumnId> ids, const Sample& sample) {
  const std::optional<size_t> passing = CountPassing(scan, ids, sample);
  if (!passing) return 1;  // only a scan applies the conjuncts in order
  // A value that is sampled once may be the only one.
  return *passing == 0 ? 0 : static_cast<double>(*passing - 1) / static_cast<double>(sample.rows);
}

}  // namespace

IndexChoice ChooseIndex(const olap::Schema& schema, const olap::Scan& scan,
                        const std::function<const Sample&()>& sample) {
  IndexChoice best;
  const auto cost = [](const IndexChoice& choice) {
    return std::pair(choice.selectivity / (choice.covers ? kMaxCovered : kMaxFetched), !choice.covers);
  };
  for (const olap::IndexDef& index : schema.indexes) {
    if (!RangesOf(scan, index.columns[0]).is_narrow()) continue;
    const std::vector<olap::ColumnId> held = index.held_columns();
    const auto is_held = [&](const olap::Field& field) { return std::ranges::count(held, field.id) > 0; };
    const IndexChoice choice{&index, std::ranges::all_of(scan.fields, is_held),
                             Selectivity(scan, index.columns, sample())};
    if (cost(choice).first <= 1 && cost(choice) < cost(best)) best = choice;
  }
  // The rows are sorted by the key, so their zone maps are an index of it.
  const bool key_is_better = best.index != nullptr && !schema.key.empty() &&
                             RangesOf(scan, schema.key[0]).is_narrow() &&
                             Selectivity(scan, std::span(schema.key).first(1), sample()) < best.selectivity;
  return key_is_better ? IndexChoice() : best;
}

}  // namespace trawl::fe
