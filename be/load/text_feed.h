#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>

#include "core/exec/operator.h"
#include "core/exec/query_state.h"
#include "core/load/text_format.h"

namespace trawl::be {

// Chunks of a file on their way from the frontend to the drivers of a load. Bounded and thread-safe.
class TextFeed {
 public:
  static std::shared_ptr<TextFeed> Make(const std::shared_ptr<QueryState>& query);

  // Nothing stands for the end of the file. Blocks while it is full, and fails if the query has.
  void Push(std::optional<load::Chunk> chunk);

  Poll Pop(load::Chunk& chunk, const Waker& waker);

 private:
  static constexpr size_t kMaxChunks = 4;

  explicit TextFeed(std::shared_ptr<QueryState> query) : query_(std::move(query)) {}

  const std::shared_ptr<QueryState> query_;

  std::mutex mutex_;
  std::condition_variable has_room_;
  std::deque<load::Chunk> chunks_;  // guarded by mutex_
  bool has_ended_ = false;          // guarded by mutex_
  std::vector<Waker> waiting_;      // guarded by mutex_
};

}  // namespace trawl::be
