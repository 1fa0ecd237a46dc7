#pragma once

#include <span>

#include "core/column/batch.h"
#include "core/column/integer_set.h"

namespace trawl {

// Numbers distinct keys in the order in which they first come. NULL equals NULL. For one thread.
//
// A lone integer key is its own place in an array, for as long as its values lie near each other. Others are hashed.
class GroupTable {
 public:
  static constexpr RowIndex kNoGroup = UINT32_MAX;

  explicit GroupTable(std::span<const Type> key_types) : keys_(key_types) {}

  size_t size() const { return keys_.rows(); }
  size_t bytes() const { return keys_.bytes() + slots_.size() * sizeof(Slot) + by_value_.size() * sizeof(RowIndex); }

  // The group of each row, whose key is the batch's first columns.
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

  // NULL's place is the last.
  size_t PlaceOf(int64_t value) const { return static_cast<uint64_t>(value) - first_value_; }

  bool TryToPlaceByValue(const Batch& batch, IntegerRange range);
  Selection FindOrAddByValue(const Batch& batch);
  Selection FindOrAddByHash(const Batch& batch);
  template <typename OnEmptySlot, typename AfterRound>
  Selection Probe(const Batch& batch, OnEmptySlot on_empty_slot, AfterRound after_round) const;
  void Reserve(size_t groups);
  void Insert(const Slot& slot);
  bool HashIsKey(const Batch& batch) const;
  Selection RowsUnlikeTheirGroup(const Batch& batch, const Selection& rows, const Selection& groups) const;

  BatchBuilder keys_;
  IntegerRange range_;  // of a lone integer key

  // Only one of these two is in use.
  Buffer<Slot> slots_;  // open addressing; a power of two, at most half full
  Selection by_value_;
  uint64_t first_value_ = 0;
};

}  // namespace trawl
