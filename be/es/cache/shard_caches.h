#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "be/es/cache/shard_cache.h"
#include "core/column/batch.h"
#include "core/es/connection.h"

namespace trawl::be {

// The shards of which a backend caches columns. Thread-safe.
class ShardCaches {
 public:
  struct Key {
    es::Connection connection;
    std::string index;
    int shard;
    std::string view;  // all else that decides which documents and values are seen

    auto operator<=>(const Key&) const = default;
  };

  explicit ShardCaches(ColumnCache& cache) : cache_(cache) {}

  // Null if there is none.
  std::shared_ptr<ShardCache> Find(const Key& key);
  std::shared_ptr<ShardCache> FindOrAdd(const Key& key, int64_t block_width);
  // Does nothing if another has taken its place.
  void Drop(const Key& key, const ShardCache& shard);

  // Rows of rpc::CacheColumns: one for each column of a shard, and one for all else in the cache.
  Batch Describe();

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::shared_ptr<ShardCache> shard;
    Clock::time_point last_use;
  };

  ColumnCache& cache_;
  std::mutex mutex_;
  std::map<Key, Entry> shards_;   // guarded by mutex_
  Clock::time_point last_sweep_;  // likewise
};

}  // namespace trawl::be
