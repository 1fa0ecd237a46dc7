#pragma once

#include "be/storage/rowset_maker.h"
#include "be/storage/tablet.h"

namespace trawl::be {

// The rowsets that are worth merging into one: several of like size, or one with many deleted rows. None if there are
// none. A quiet tablet is merged more eagerly.
Rowsets ChooseToMerge(Rowsets rowsets, bool is_quiet);

// These change how a replica stores its rows, but not the rows, while commits go on. The caller holds its upkeep mutex.
void MergeRowsets(Tablet& tablet, const Rowsets& inputs, const RowsetMaker& maker);
void BuildIndexes(Tablet& tablet, const RowsetMaker& maker);

}  // namespace trawl::be
