#pragma once

#include <array>
#include <optional>

#include "fe/binder/table.h"
#include "fe/cluster/backend.h"

namespace trawl::fe {

// The file of a load as a table of strings, which every live backend helps to read.
class TextTable final : public Table {
 public:
  // Its further columns, in the order of load::TextScan::Extra.
  static constexpr std::array<const char*, 3> kExtraNames = {"$line", "$ordinal", "$problem"};

  TextTable(load::TextScan scan, std::vector<Backend> live);

  const std::vector<ColumnDef>& columns() const override { return columns_; }
  std::optional<ColumnDef> FindColumn(const std::string& name) const override;
  ScanPlan PlanScan(const ScanRequest& request) const override;
  TableEstimate Estimate(const ScanRequest&) const override {
    Fail(ErrorCode::kNotSupported, "A subquery cannot stand in a load");
  }

 private:
  size_t PositionOf(const std::string& name) const;

  const load::TextScan scan_;
  const std::vector<Backend> live_;
  std::vector<ColumnDef> columns_;
};

}  // namespace trawl::fe
