#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "be/es/cache/narrowed_read.h"
#include "be/es/cache/shard_cache.h"
#include "core/base/waiters.h"

namespace trawl::be {

// Reads columns of some blocks into the cache. Whoever waits for it drives it on, so a query whose client is slow holds
// no other up. It ends when the last of them drops it. Thread-safe.
class BlockFetch {
 public:
  struct Request {
    std::vector<es::Block> blocks;
    int64_t newest;
    std::vector<size_t> columns;           // of the scan
    std::vector<size_t> numbers;           // of the same, in the shard's cache
    std::optional<ShardCache::Head> head;  // of the first block
  };
  struct Result {
    std::map<es::Block, BlockColumns> blocks;  // but for those that have changed since their census
    bool has_ties = false;
    std::optional<Error> failure;
    Counters counters;
  };

  BlockFetch(const SplitReader& split, std::shared_ptr<ShardCache> shard, std::shared_ptr<ServerContext> pit,
             Request request);

  // Returns whether it is done. If not, `waker` is called when there is more to do.
  bool Advance(const Waker& waker);
  bool is_done() const { return is_done_; }
  // For once it is done.
  const Result& result() const { return result_; }

 private:
  BatchStream Run();
  void Keep(const Batch& rows);

  const std::shared_ptr<ShardCache> shard_;
  const std::shared_ptr<ServerContext> pit_;
  const Request request_;
  QueryState job_;
  const NarrowedRead read_;
  const std::shared_ptr<Waiters> waiters_ = std::make_shared<Waiters>();
  std::atomic<bool> is_done_ = false;
  std::mutex mutex_;  // guards the rest until it is done
  Result result_;
  BatchStream stream_ = Run();
};

}  // namespace trawl::be
