#pragma once

#include <memory>

#include "be/storage/blob_store.h"
#include "core/column/column.h"

class Roaring;

namespace trawl::be {

// The numbers of a segment's rows that have been deleted or replaced. Immutable, and cheap to copy.
class Deletions {
 public:
  Deletions() = default;
  explicit Deletions(BlobPtr blob);

  // Null if there are none.
  const BlobPtr& blob() const { return blob_; }
  size_t size() const { return size_; }
  bool Contains(RowIndex row) const;
  bool Includes(const Deletions& other) const;

  Deletions With(std::span<const RowIndex> rows, BlobStore& store) const;

  // Those that are not in `other`, ascending.
  Selection Without(const Deletions& other) const;

  // Drops the deleted ones from `places`, which ascend, and are counted from row `first`.
  void DropFrom(Selection& places, RowIndex first) const;

 private:
  BlobPtr blob_;
  std::shared_ptr<const Roaring> rows_;
  size_t size_ = 0;
};

}  // namespace trawl::be
