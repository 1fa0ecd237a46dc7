#include "fe/olap/text_table.h"

#include <algorithm>
#include <optional>

#include "core/base/text.h"

namespace trawl::fe {
namespace {

// Each holds rows until it has enough for a segment, and the frontend could not keep more of them busy.
constexpr size_t kMaxDrivers = 16;

}  // namespace

TextTable::TextTable(load::TextScan scan, std::vector<Backend> live) : scan_(std::move(scan)), live_(std::move(live)) {
  for (const load::TextField& field : scan_.fields) columns_.push_back({field.name, kString});
  columns_.insert(columns_.end(), {{kExtraNames[0], kBigInt}, {kExtraNames[1], kBigInt}, {kExtraNames[2], kString}});
}

size_t TextTable::PositionOf(const std::string& name) const {
  return std::ranges::find_if(columns_,
                              [&](const ColumnDef& column) { return EqualsIgnoringCase(column.name, name); }) -
         columns_.begin();
}

std::optional<ColumnDef> TextTable::FindColumn(const std::string& name) const {
  const size_t position = PositionOf(name);
  return position < columns_.size() ? std::optional(columns_[position]) : std::nullopt;
}

ScanPlan TextTable::PlanScan(const ScanRequest& request) const {
  load::TextScan scan = scan_;
  for (const size_t output : request.outputs) scan.outputs.push_back(PositionOf(request.columns[output].name));
  ScanPlan plan{std::move(scan)};
  for (const Backend& backend : live_)
    plan.shares[backend.id].drivers = std::clamp<size_t>(kMaxDrivers / live_.size(), 1, backend.status.workers);
  return plan;
}

}  // namespace trawl::fe
