#include "be/storage/staged_write.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "be/storage/key_finder.h"
#include "be/storage/row_merger.h"

namespace trawl::be {
namespace {

constexpr ptrdiff_t kMaxFanIn = 32;

class Applier {
 public:
  Applier(const RowsetMaker& maker, const Rowsets& old)
      : maker_(maker),
        old_(old),
        identity_(olap::IdentityShape(maker.schema())),
        shape_(olap::RowShape(maker.schema())),
        doomed_(old.size()) {}

  void Delete(const Rowsets& deletions) {
    for (const RowsetPtr& keys : deletions)
      maker_.ReadMerged({keys}, identity_, [&](const Batch& batch) { DoomRowsWith(batch, nullptr); });
    Bury();
  }

  void Append(const Rowsets& insertions) {
    for (const RowsetPtr& rowset : insertions) Keep(rowset->segment);
  }

  void Upsert(Rowsets insertions) {
    const olap::Shape staged = olap::StagedShape(maker_.schema());
    while (std::ssize(insertions) > kMaxFanIn) {
      const Rowsets some(insertions.begin(), insertions.begin() + kMaxFanIn);
      insertions.erase(insertions.begin(), insertions.begin() + kMaxFanIn);
      insertions.push_back(maker_.Merge(some, staged));
    }

    RowMerger merger(maker_.schema());
    std::optional<RowsetMaker::Output> output(std::in_place, maker_, shape_);
    maker_.ReadMerged(insertions, staged, [&](Batch batch) {
      const auto transaction = batch.columns.begin() + static_cast<ptrdiff_t>(shape_.sorted);
      batch.columns.erase(transaction, transaction + 2);
      output->rows().Add(Supersede(merger.AddSorted(batch), merger));
      if (output->rows().plain_bytes() < kMaxRowsetBytes) return;
      Keep(output->Finish());
      output.emplace(maker_, shape_);
    });
    output->rows().Add(Supersede(merger.Finish(), merger));
    Keep(output->Finish());
    Bury();
  }

  Rowsets Finish() && {
    old_.insert(old_.end(), new_.begin(), new_.end());
    return std::move(old_);
  }

 private:
  void Keep(const SegmentPtr& segment) {
    if (segment) new_.push_back(maker_.Indexed(RowsetMaker::Bare(segment)));
  }

  // Returns which key each doomed row has. They are added to `doomed_rows`, if that is given.
  Selection DoomRowsWith(const Batch& keys, BatchBuilder* doomed_rows) {
    Selection their_keys;
    for (size_t i = 0; keys.rows > 0 && i < old_.size(); ++i) {
      const FoundRows found = FindKeys(*old_[i], identity_.fields, keys, &maker_.cache());
      doomed_[i].append(found.rows);
      their_keys.append(found.keys);
      if (doomed_rows == nullptr) continue;
      ForEachPageOf(found.rows, [&](size_t page, const Selection& places) {
        doomed_rows->AppendRows(old_[i]->segment->Read(shape_.fields, page, &maker_.cache()), places);
      });
    }
    return their_keys;
  }

  // The rows that take the place of the old ones with their keys.
  Batch Supersede(const Batch& rows, const RowMerger& merger) {
    BatchBuilder both(shape_.types());
    Selection groups = DoomRowsWith(rows, merger.only_replaces() ? nullptr : &both);
    if (both.rows() == 0) return rows;
    both.Append(rows);
    groups.append(AllRows(rows.rows));
    return merger.Merge(both.Finish(), groups, rows.rows);
  }

  void Bury() {
    for (size_t i = 0; i < old_.size(); ++i) old_[i] = maker_.WithDeleted(old_[i], std::exchange(doomed_[i], {}));
    std::erase(old_, nullptr);
  }

  const RowsetMaker& maker_;
  Rowsets old_;
  const olap::Shape identity_;
  const olap::Shape shape_;
  std::vector<Selection> doomed_;  // for each of old_
  Rowsets new_;
};

}  // namespace

void Apply(const StagedWrite& write, const RowsetMaker& maker, Rowsets& rowsets) {
  Applier applier(maker, rowsets);
  applier.Delete(write.deletions);
  maker.schema().has_unique_key() ? applier.Upsert(write.insertions) : applier.Append(write.insertions);
  rowsets = std::move(applier).Finish();
}

}  // namespace trawl::be
