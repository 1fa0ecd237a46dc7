#include "be/olap/sample.h"

#include "be/storage/key_finder.h"
#include "core/column/hash.h"

namespace trawl::be {

Batch SampleRows(TabletStore& store, const std::vector<int64_t>& tablets, const olap::Shape& shape, size_t count) {
  constexpr size_t kMaxPages = 64;
  std::vector<std::pair<RowsetPtr, size_t>> pages;
  for (const int64_t tablet : tablets) {
    const VersionPtr version = store.Get(tablet)->manifest().newest;
    for (const RowsetPtr& rowset : version->rowsets) {
      for (size_t page = 0; page < rowset->segment->pages(); ++page) pages.emplace_back(rowset, page);
    }
  }
  const size_t step = pages.size() / kMaxPages + 1;
  size_t rows = 0;
  for (size_t i = 0; i < pages.size(); i += step) rows += pages[i].first->segment->RowsOfPage(pages[i].second);

  BatchBuilder sample(shape.types());
  uint64_t draw = 0;  // hashed, as a stride could fall in step with the data
  for (size_t i = 0; i < pages.size(); i += step) {
    const auto& [rowset, page] = pages[i];
    Selection chosen;
    for (const RowIndex row : rowset->LivePlaces(page)) {
      if (MixBits(++draw) % rows < count) chosen.push_back(row);
    }
    if (!chosen.empty()) sample.AppendRows(rowset->segment->Read(shape.fields, page, nullptr), chosen);
  }
  return sample.Finish();
}

}  // namespace trawl::be
