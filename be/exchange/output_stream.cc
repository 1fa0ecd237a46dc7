#include "be/exchange/output_stream.h"

#include <utility>

namespace trawl::be {

void OutputStream::AddProducerWaker(const Waker& waker) {
  const std::lock_guard lock(mutex_);
  producer_wakers_.push_back(waker);
}

Poll OutputStream::HasRoom() {
  const std::lock_guard lock(mutex_);
  if (is_closed_) return Poll::kDone;
  return bytes_ < kFullBytes || !is_bounded_ ? Poll::kReady : Poll::kBlocked;
}

void OutputStream::Push(std::string batch) {
  std::unique_lock lock(mutex_);
  if (is_closed_) return;
  if (!is_bounded_ && spiller_.ShouldSpill(bytes_ + batch.size())) {
    if (!spilled_) spilled_.emplace(spiller_);
    batches_.emplace_back(spilled_->Write(batch));
  } else {
    if (!is_bounded_) query_->memory()->Charge(batch.size());
    bytes_ += batch.size();
    batches_.emplace_back(std::move(batch));
  }
  lock.unlock();
  WakeConsumer();
}

void OutputStream::FinishProducer() {
  std::unique_lock lock(mutex_);
  if (--producers_ > 0) return;
  lock.unlock();
  WakeConsumer();
}

Poll OutputStream::Pop(std::string& batch, const Waker& waker) {
  std::unique_lock lock(mutex_);
  if (query_->is_aborted() || is_closed_ || (batches_.empty() && producers_ == 0)) return Poll::kDone;
  if (batches_.empty()) {
    consumer_waker_ = waker;
    return Poll::kBlocked;
  }
  auto front = std::move(batches_.front());
  batches_.pop_front();
  if (const auto* extent = std::get_if<SpillFile::Extent>(&front)) {
    batch = spilled_->Read(*extent);
    return Poll::kReady;
  }
  const bool was_full = bytes_ >= kFullBytes;
  batch = std::move(std::get<std::string>(front));
  bytes_ -= batch.size();
  if (!is_bounded_) query_->memory()->Release(batch.size());
  if (was_full && bytes_ < kFullBytes) WakeProducers(lock);
  return Poll::kReady;
}

bool OutputStream::IsWhole() {
  const std::lock_guard lock(mutex_);
  return producers_ == 0;
}

void OutputStream::WakeConsumer() {
  std::unique_lock lock(mutex_);
  const Waker waker = std::exchange(consumer_waker_, nullptr);
  lock.unlock();
  if (waker) waker();
}

void OutputStream::Close() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  batches_.clear();
  if (!is_bounded_) query_->memory()->Release(std::exchange(bytes_, 0));
  const Waker dropped = std::exchange(consumer_waker_, nullptr);
  WakeProducers(lock);
}

void OutputStream::WakeProducers(std::unique_lock<std::mutex>& lock) {
  const std::vector<Waker> wakers = producer_wakers_;
  lock.unlock();
  for (const Waker& waker : wakers) waker();
}

}  // namespace trawl::be
