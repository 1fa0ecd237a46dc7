#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "be/cache/column_cache.h"
#include "core/es/census.h"
#include "core/es/field.h"

namespace trawl::be {

class BlockFetch;

// Some columns of one block, each with its rows in the order of _seq_no.
using BlockColumns = std::vector<std::optional<CompactColumn>>;

inline bool IsWhole(const BlockColumns& columns) {
  return std::ranges::all_of(columns, [](const auto& column) { return column.has_value(); });
}

// What is known of one shard under one primary's term, and where its blocks' columns are in the cache. Thread-safe.
class ShardCache {
 public:
  ShardCache(ColumnCache& cache, int64_t block_width) : cache_(cache), block_width_(block_width) {}
  ShardCache(const ShardCache&) = delete;
  ShardCache& operator=(const ShardCache&) = delete;
  ~ShardCache();

  // One at which a block has about a batch of the documents, whose numbers span `range`.
  static int64_t BlockWidthFor(int64_t documents, int64_t range);
  int64_t block_width() const { return block_width_; }

  // Its number among the shard's columns, which is the same for all that give the same values.
  size_t NumberOf(const ColumnDef& column, const es::Field& field, const std::string& time_zone);

  // The blocks that can only lose documents, as last seen. A count of them is so as good as a census.
  struct Settled {
    int64_t below = 0;
    es::Census census;
  };
  Settled settled();
  // Takes note of a census, and drops the blocks that have changed. Returns false if it is of another term, or needs
  // wider blocks: this object is then of no more use.
  bool Admit(const es::Census& census);
  // Whether a checkpoint could settle more blocks. If so, the caller is to ask for one.
  bool ClaimCheckpoint();
  void Expect(const es::Checkpoint& checkpoint);

  // Nothing for a column that is not held.
  BlockColumns Find(const es::Block& block, const std::vector<size_t>& numbers);
  // What the last block was before it last changed. Mostly it has only grown, and then the rest is all that is fetched.
  struct Head {
    es::Block block;
    int64_t newest;
    BlockColumns columns;
  };
  // Nothing unless it is of that block, and has all of those columns.
  std::optional<Head> FindHead(int64_t block_begin, const std::vector<size_t>& numbers);
  // `has_ties` says that documents share a _seq_no, so that their order holds for these columns alone.
  void Put(const es::Block& block, const std::vector<size_t>& numbers, const BlockColumns& columns, bool has_ties);

  // A document that a query would have passed over may have a value that does not fit its column.
  void MarkUnreadable(const es::Block& block, const std::vector<size_t>& numbers);
  bool IsUnreadable(const es::Block& block, const std::vector<size_t>& numbers);

  // The fetch that is under way, or else this one. There is one at a time, so that no block is fetched twice.
  std::shared_ptr<BlockFetch> CurrentFetchOr(const std::shared_ptr<BlockFetch>& fetch);

  struct HeldColumn {
    std::string name;
    size_t blocks = 0;
    size_t rows = 0;
    size_t bytes = 0;
  };
  std::vector<HeldColumn> Held();

 private:
  struct Entry {
    uint64_t owner = ColumnCache::NewOwner();
    bool has_ties = false;
    std::set<std::vector<size_t>> unreadable;
  };

  // The caller holds mutex_.
  BlockColumns ColumnsOf(const Entry& entry, const std::vector<size_t>& numbers);
  void EraseColumns(const Entry& entry);

  ColumnCache& cache_;
  const int64_t block_width_;
  std::mutex mutex_;
  std::map<std::string, size_t> numbers_;  // guarded by mutex_, as is the rest
  std::vector<std::string> names_;
  std::map<es::Block, Entry> entries_;
  es::Census latest_;
  Head head_{};  // with no columns: they are those of head_entry_
  Entry head_entry_;
  int64_t settled_below_ = 0;
  std::optional<es::Checkpoint> expected_;
  std::weak_ptr<BlockFetch> fetch_;
};

}  // namespace trawl::be
