#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <list>
#include <mutex>

#include "core/column/column.h"

namespace trawl::be {

// Decoded pieces of immutable columns, within a budget. A piece that is used again moves to a protected part, which
// one large scan cannot flush. Thread-safe.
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
    Key key;
    Column column;
    size_t bytes;
    bool is_protected;
  };
  using Entries = std::list<Entry>;  // the last used first

  void Touch(Entries::iterator entry);

  const size_t budget_;

  std::mutex mutex_;
  absl::flat_hash_map<Key, Entries::iterator> places_;  // guarded by mutex_, as is the rest
  Entries on_probation_;
  Entries protected_;
  size_t bytes_ = 0;
  size_t protected_bytes_ = 0;
};

}  // namespace trawl::be
