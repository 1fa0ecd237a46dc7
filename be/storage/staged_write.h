#pragma once

#include "be/storage/rowset_maker.h"

namespace trawl::be {

// What one statement has sent to one replica.
struct StagedWrite {
  Rowsets deletions;   // in the IdentityShape
  Rowsets insertions;  // in the StagedShape

  size_t size() const { return deletions.size() + insertions.size(); }
};

// Applies the deletions, and then the insertions. Rows with one key are merged here, so that no read has to. Every
// replica arrives at the same rows, in whatever order its segments came.
void Apply(const StagedWrite& write, const RowsetMaker& maker, Rowsets& rowsets);

}  // namespace trawl::be
