#pragma once

#include <array>
#include <mutex>

#include "core/base/file.h"
#include "core/exec/operator.h"
#include "core/exec/query_state.h"

namespace trawl {

// The plan node on whose behalf rows go to disk. `query` outlives whatever is given this.
struct Spiller {
  const QueryState& query;
  int node = 0;
  int depth = 0;  // how often these rows have been partitioned before

  // Whether an operator that holds so many bytes should now write them out.
  bool ShouldSpill(size_t held) const { return query.can_spill() && query.memory()->ShouldShed(held); }
  // Rows that so many rounds have not parted have one key, or few.
  bool ShouldPartition(size_t held) const { return depth < 3 && ShouldSpill(held); }
  Spiller Deeper() const { return {query, node, depth + 1}; }
};

// A file with no name, which so goes with its owner or its process. Thread-safe.
class SpillFile {
 public:
  struct Extent {
    size_t offset;
    size_t size;
    uint64_t checksum;
  };

  explicit SpillFile(const Spiller& spiller);

  Extent Write(std::string_view bytes);
  std::string Read(const Extent& extent) const;

 private:
  const Spiller spiller_;
  const File file_;
  std::mutex mutex_;
  size_t size_ = 0;  // guarded by mutex_
};

// Some rows on disk, in order. Writing is for one thread.
class SpilledRun {
 public:
  explicit SpilledRun(std::shared_ptr<SpillFile> file) : file_(std::move(file)) {}

  bool empty() const { return extents_.empty(); }
  void Add(const Batch& batch);
  // A source that never blocks, and whose batches are small, as a merge holds one of each run.
  std::unique_ptr<Source> Read() const;

 private:
  std::shared_ptr<SpillFile> file_;
  std::vector<SpillFile::Extent> extents_;
};

// Rows on disk, parted by a hash of their first columns. Many threads may add rows, and then many may read them.
class SpilledPartitions {
 public:
  static constexpr size_t kCount = 16;

  SpilledPartitions(const Spiller& spiller, size_t key_count);

  void Add(const Batch& batch);
  const SpilledRun& operator[](size_t partition) const { return runs_[partition]; }

 private:
  const Spiller spiller_;
  const size_t key_count_;
  std::mutex mutex_;
  std::vector<SpilledRun> runs_;  // guarded by mutex_ while rows are added
};

// Passes each partition through an operator of its own, a step at a time.
class PartitionReplay {
 public:
  // It may give null, to pass a partition over.
  using OperatorMaker = std::function<std::unique_ptr<Operator>(size_t partition)>;

  PartitionReplay(std::shared_ptr<const SpilledPartitions> input, OperatorMaker make_operator)
      : input_(std::move(input)), make_operator_(std::move(make_operator)) {}

  // Nothing at the end. The batch may be empty.
  std::optional<Batch> Next();

 private:
  const std::shared_ptr<const SpilledPartitions> input_;
  const OperatorMaker make_operator_;
  size_t next_partition_ = 0;
  std::unique_ptr<Operator> step_;
  std::unique_ptr<Source> rows_;  // null once step_ has had them all
};

}  // namespace trawl
