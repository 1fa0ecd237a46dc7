#include "be/es/cache/shard_caches.h"

#include <algorithm>

#include "core/rpc/backend_status.h"

namespace trawl::be {

std::shared_ptr<ShardCache> ShardCaches::Find(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto found = shards_.find(key);
  if (found == shards_.end()) return nullptr;
  found->second.last_use = Clock::now();
  return found->second.shard;
}

std::shared_ptr<ShardCache> ShardCaches::FindOrAdd(const Key& key, int64_t block_width) {
  constexpr std::chrono::minutes kSweepEvery{10};
  const Clock::time_point now = Clock::now();
  const std::lock_guard lock(mutex_);
  if (now - last_sweep_ > kSweepEvery) {
    last_sweep_ = now;
    std::erase_if(shards_, [&](const auto& entry) {
      return now - entry.second.last_use > kSweepEvery && entry.second.shard->Held().empty();
    });
  }
  return shards_.try_emplace(key, Entry{std::make_shared<ShardCache>(cache_, block_width), now}).first->second.shard;
}

void ShardCaches::Drop(const Key& key, const ShardCache& shard) {
  const std::lock_guard lock(mutex_);
  if (const auto found = shards_.find(key); found != shards_.end() && found->second.shard.get() == &shard)
    shards_.erase(found);
}

Batch ShardCaches::Describe() {
  BatchBuilder rows(TypesOf(rpc::CacheColumns()));
  size_t listed_bytes = 0;
  const std::lock_guard lock(mutex_);
  for (const auto& [key, entry] : shards_) {
    for (const ShardCache::HeldColumn& column : entry.shard->Held()) {
      rows.AppendRow(std::array{Value::Text("elasticsearch"), Value::Text(key.connection.hosts[0]),
                                Value::Text(key.index), Value::Integer(key.shard), Value::Text(column.name),
                                Value::Integer(column.blocks), Value::Integer(column.rows),
                                Value::Integer(column.bytes)});
      listed_bytes += column.bytes;
    }
  }
  std::vector<Value> rest(rows.columns().size());
  rest.front() = Value::Text("other");
  rest.back() = Value::Integer(std::max(cache_.held_bytes(), listed_bytes) - listed_bytes);
  rows.AppendRow(rest);
  return rows.Finish();
}

}  // namespace trawl::be
