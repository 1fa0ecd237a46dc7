#pragma once

#include <optional>

#include "core/olap/shape.h"
#include "fe/binder/table.h"
#include "fe/olap/samples.h"

namespace trawl::fe {

// An OLAP table as of one snapshot of the catalog. The services outlive it.
class OlapTable final : public Table {
 public:
  OlapTable(std::string name, OlapTablePtr table, std::vector<Backend> live, bool uses_indexes, ReplicaTracker& tracker,
            Samples& samples);

  const std::vector<ColumnDef>& columns() const override { return columns_; }
  std::optional<ColumnDef> FindColumn(const std::string& name) const override;
  ScanPlan PlanScan(const ScanRequest& request) const override;
  TableEstimate Estimate(const ScanRequest& request) const override;

  // The name by which a scan can be asked for a column, be it a hidden one.
  static std::string NameOf(const olap::Schema& schema, olap::ColumnId id);

 private:
  std::optional<olap::ColumnId> IdOf(const std::string& name) const;
  olap::Scan ScanFor(const ScanRequest& request) const;
  const Backend& ReplicaToRead(const TabletDef& tablet, const ScanPlan& so_far) const;

  const std::string name_;
  const OlapTablePtr table_;
  const std::vector<Backend> live_;
  const bool uses_indexes_;
  ReplicaTracker& tracker_;
  Samples& samples_;
  const std::vector<ColumnDef> columns_;
};

}  // namespace trawl::fe
