#include "be/load/text_feed.h"

#include <optional>
#include <utility>

namespace trawl::be {

std::shared_ptr<TextFeed> TextFeed::Make(const std::shared_ptr<QueryState>& query) {
  std::shared_ptr<TextFeed> feed(new TextFeed(query));
  query->OnAbort([weak = std::weak_ptr(feed)] {
    const std::shared_ptr<TextFeed> alive = weak.lock();
    if (!alive) return;
    const std::lock_guard lock(alive->mutex_);
    alive->has_room_.notify_all();
  });
  return feed;
}

void TextFeed::Push(std::optional<load::Chunk> chunk) {
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [&] { return !chunk || chunks_.size() < kMaxChunks || query_->is_aborted(); });
  query_->ThrowIfAborted();
  has_ended_ = !chunk;
  if (chunk) chunks_.push_back(std::move(*chunk));
  const std::vector<Waker> wakers = std::exchange(waiting_, {});
  lock.unlock();
  for (const Waker& waker : wakers) waker();
}

Poll TextFeed::Pop(load::Chunk& chunk, const Waker& waker) {
  const std::lock_guard lock(mutex_);
  if (chunks_.empty() && has_ended_) return Poll::kDone;
  if (chunks_.empty()) {
    waiting_.push_back(waker);
    return Poll::kBlocked;
  }
  chunk = std::move(chunks_.front());
  chunks_.pop_front();
  has_room_.notify_one();
  return Poll::kReady;
}

}  // namespace trawl::be
