#include "fe/olap/index_choice.h"

#include <algorithm>
#include <set>

#include "core/expr/evaluate.h"
#include "fe/olap/pruning.h"

namespace trawl::fe {
namespace {

// The share of the rows past which a scan is as cheap: when they must be fetched, and when the index has all.
constexpr double kMaxFetched = 0.05;
constexpr double kMaxCovered = 0.5;

// Of the conjuncts that use no other columns.
double Selectivity(const olap::Scan& scan, std::span<const olap::ColumnId> ids, const Sample& sample) {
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
      return 1;  // another conjunct may guard it, and only a scan applies them in order
    }
  }
  // A value that is sampled once may be the only one.
  return rows.empty() ? 0 : static_cast<double>(rows.size() - 1) / static_cast<double>(sample.rows);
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
