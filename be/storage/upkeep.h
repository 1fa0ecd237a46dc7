#pragma once

#include <map>

#include "be/storage/tablet_store.h"
#include "core/base/periodic_task.h"

namespace trawl::be {

// Compacts a store's tablets, and frees what is no longer used, in the background until it is destroyed.
class Upkeep {
 public:
  explicit Upkeep(TabletStore& store);
  ~Upkeep() { store_.Interrupt(); }

 private:
  void CompactChanged();

  TabletStore& store_;
  std::map<int64_t, Tablet::Clock::time_point> changed_;  // the tablets to look at; for the compactor's thread
  PeriodicTask compactor_;
  PeriodicTask sweeper_;
};

}  // namespace trawl::be
