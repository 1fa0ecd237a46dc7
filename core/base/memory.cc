#include "core/base/memory.h"

#include <cstdlib>
#include <new>
#include <utility>

#include "core/base/error.h"

namespace trawl {
namespace {

thread_local std::shared_ptr<MemoryAccount> current_account;

}  // namespace

// The process is told of whole megabytes only, or all of its threads would write to one counter.
const MemoryAccount* MemoryAccount::Add(int64_t bytes) {
  constexpr int64_t kWhole = ~((int64_t{1} << 20) - 1);
  const int64_t before = used_.fetch_add(bytes, std::memory_order_relaxed);
  const int64_t told = ((before + bytes) & kWhole) - (before & kWhole);
  const MemoryAccount* full = process_ && told != 0 ? process_->Add(told) : nullptr;
  return before + bytes > limit_ ? this : full;
}

void MemoryAccount::Charge(size_t bytes) {
  const MemoryAccount* full = Add(static_cast<int64_t>(bytes));
  if (full == nullptr) return;
  Release(bytes);
  if (full == this)
    Fail(ErrorCode::kOutOfMemory, "The query needs more memory than query_mem_limit allows ({} bytes)", limit_);
  Fail(ErrorCode::kOutOfMemory, "The queries on one node need more memory than its mem_limit_megabytes allows ({})",
       full->limit_ >> 20);
}

// A third is short, as buffers grow by doubling. Those who hold little would gain nothing for their work.
bool MemoryAccount::ShouldShed(size_t held) const {
  constexpr int64_t kLeastShare = 64;
  const bool is_short = used() > limit_ / 3 && std::cmp_greater(held, limit_ / kLeastShare);
  return is_short || (process_ && process_->ShouldShed(held));
}

MemoryScope::MemoryScope(std::shared_ptr<MemoryAccount> account)
    : outer_(std::exchange(current_account, std::move(account))) {}

MemoryScope::~MemoryScope() { current_account = std::move(outer_); }

Allocation::~Allocation() {
  std::free(data_);
  if (account_) account_->Release(size_);
}

void Allocation::Grow(size_t bytes) {
  if (bytes <= size_) return;
  if (data_ == nullptr) account_ = current_account;
  if (account_) account_->Charge(bytes - size_);
  void* grown = std::realloc(data_, bytes);
  if (grown == nullptr) {
    if (account_) account_->Release(bytes - size_);
    throw std::bad_alloc();
  }
  data_ = static_cast<char*>(grown);
  size_ = bytes;
}

}  // namespace trawl
