#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "be/cache/compact_column.h"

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
  CompactColumn Get(const Key& key, const std::function<CompactColumn()>& load);
  std::optional<CompactColumn> Find(const Key& key, bool counts_as_use = true);
  void Put(const Key& key, const CompactColumn& column);
  void Erase(const Key& key);

  size_t budget() const { return budget_; }
  size_t held_bytes();

 private:
  struct Queue {
    std::list<Key> keys;  // the oldest first
    size_t bytes = 0;
  };
  struct Entry {
    CompactColumn column;
    size_t bytes;
    Queue* queue;
    std::list<Key>::iterator place;
    bool was_used = false;  // since it joined its queue
  };

  static void Enqueue(const Key& key, Entry& entry, Queue& queue);
  static void Dequeue(const Entry& entry);
  void MakeRoom();

  const size_t budget_;
  std::mutex mutex_;
  absl::flat_hash_map<Key, Entry> entries_;  // guarded by mutex_, as is the rest
  Queue on_probation_;
  Queue protected_;
};

}  // namespace trawl::be
