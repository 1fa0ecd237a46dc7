#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <functional>
#include <mutex>

#include "core/column/column.h"

namespace trawl::be {

// Decoded pieces of immutable columns, within a budget. A piece that is used again moves to a protected part, which
// one large scan cannot flush. A hit only sets a flag, and the moves are made when room is needed. Thread-safe.
class ColumnCache {
 public:
  // Its owner's number, which no other ever has, and a number within the owner.
  using Key = std::pair<uint64_t, uint64_t>;

  explicit ColumnCache(size_t budget_bytes) : budget_(budget_bytes) {}

  static uint64_t NewOwner();

  // What `load` makes is charged to no query.
  Column Get(const Key& key, const std::function<Column()>& load);

 private:
  struct Entry {
    Column column;
    size_t bytes;
    bool was_used = false;  // since it joined its queue
  };

  struct Queue {
    std::deque<Key> keys;  // the oldest first
    size_t bytes = 0;
  };

  void MakeRoom();

  const size_t budget_;

  std::mutex mutex_;
  absl::flat_hash_map<Key, Entry> entries_;  // guarded by mutex_, as is the rest
  Queue on_probation_;
  Queue protected_;
};

}  // namespace trawl::be
