#pragma once

#include <span>

#include "core/column/batch.h"

namespace trawl {

// Numbers distinct keys in the order in which they first come. NULL equals NULL. For one thread.
class GroupTable {
 public:
  static constexpr RowIndex kNoGroup = UINT32_MAX;

  explicit GroupTable(std::span<const Type> key_types) : keys_(key_types) {}

  size_t size() const { return keys_.rows(); }
  size_t bytes() const { return keys_.bytes() + slots_.size() * sizeof(Slot); }

  // The group of each row, whose key is the batch's first columns. `hashes` are from HashRows.
  Selection FindOrAdd(const Batch& batch, std::span<const uint64_t> hashes);
  // The same, for a caller that has no hashes. It makes use of dictionaries.
  Selection FindOrAdd(const Batch& batch);

  // kNoGroup for a key that it does not have. It is not empty. Many threads may call this at once.
  Selection Find(const Batch& batch) const;

  // The keys, by group. Leaves the table empty.
  Batch TakeKeys();

 private:
  struct Slot {
    uint64_t hash;
    RowIndex group;
  };

  // The first from `from` on that has the hash, or is empty.
  size_t SlotOf(uint64_t hash, size_t from) const {
    const size_t mask = slots_.size() - 1;
    size_t at = from & mask;
    while (slots_[at].group != kNoGroup && slots_[at].hash != hash) at = (at + 1) & mask;
    return at;
  }

  void Reserve(size_t groups);
  bool HashIsKey(const Batch& batch) const;
  Selection RowsUnlikeTheirGroup(const Batch& batch, const Selection& rows, const Selection& groups) const;

  BatchBuilder keys_;
  Buffer<Slot> slots_;  // open addressing; a power of two, at most half full
};

}  // namespace trawl
