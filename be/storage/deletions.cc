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

Selection Deletions::Survivors(RowIndex first, size_t count) const {
  if (!rows_) return AllRows(count);
  roaring_uint32_iterator_t deleted;
  roaring_init_iterator(&rows_->roaring, &deleted);
  roaring_move_uint32_iterator_equalorlarger(&deleted, first);
  Selection rows(count);
  size_t kept = 0;
  for (RowIndex row = 0; row < count; ++row) {
    if (deleted.has_value && deleted.current_value == first + row) {
      roaring_advance_uint32_iterator(&deleted);
    } else {
      rows[kept++] = row;
    }
  }
  rows.resize(kept);
  return rows;
}

}  // namespace trawl::be
