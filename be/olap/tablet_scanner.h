#pragma once

#include "be/storage/tablet_store.h"
#include "core/exec/operator.h"
#include "core/olap/scan.h"

namespace trawl::be {

// This backend's tablets of one scan. Its sources take their pages in turn, and may outlive it.
class TabletScanner {
 public:
  // Fails if a replica lacks its version. If `is_by_bucket`, each source takes whole buckets, by which `tablets` are
  // sorted.
  TabletScanner(TabletStore& store, std::shared_ptr<const olap::Scan> scan,
                const std::vector<olap::TabletVersion>& tablets, bool is_by_bucket, std::shared_ptr<QueryState> query,
                int node);

  // Whether it has so few pages to read that one thread will soon be done.
  bool is_small() const;

  std::unique_ptr<Source> MakeSource() const;

 private:
  struct Shared;
  class PageSource;

  std::shared_ptr<Shared> shared_;
};

}  // namespace trawl::be
