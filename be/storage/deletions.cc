#include "be/storage/deletions.h"

#include <roaring/roaring.hh>

namespace trawl::be {

Deletions::Deletions(BlobPtr blob) : blob_(std::move(blob)) {
  const std::string bytes = blob_->Read(0, blob_->size());
  rows_ = std::make_shared<const Roaring>(Roaring::readSafe(bytes.data(), bytes.size()));
  size_ = rows_->cardinality();
}

bool Deletions::Contains(RowIndex row) const { return rows_ && rows_->contains(row); }

bool Deletions::Includes(const Deletions& other) const { return other.Without(*this).empty(); }

Deletions Deletions::With(std::span<const RowIndex> rows, BlobStore& store) const {
  Roaring all = rows_ ? *rows_ : Roaring();
  all.addMany(rows.size(), rows.data());
  all.runOptimize();
  std::string bytes(all.getSizeInBytes(), '\0');
  all.write(bytes.data());
  return Deletions(store.Hold(BlobStore::NewId(), std::move(bytes)));
}

Selection Deletions::Without(const Deletions& other) const {
  if (!rows_) return {};
  const Roaring rest = other.rows_ ? *rows_ - *other.rows_ : *rows_;
  Selection rows(rest.cardinality());
  rest.toUint32Array(rows.data());
  return rows;
}

void Deletions::DropFrom(Selection& places, RowIndex first) const {
  if (!rows_ || places.empty()) return;
  roaring_uint32_iterator_t deleted;
  roaring_init_iterator(&rows_->roaring, &deleted);
  roaring_move_uint32_iterator_equalorlarger(&deleted, first + places[0]);
  size_t kept = 0;
  for (const RowIndex place : places) {
    while (deleted.has_value && deleted.current_value < first + place) roaring_advance_uint32_iterator(&deleted);
    if (!deleted.has_value || deleted.current_value != first + place) places[kept++] = place;
  }
  places.resize(kept);
}

}  // namespace trawl::be
