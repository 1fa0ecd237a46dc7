#include "core/base/memory.h"

#include <cstdlib>
#include <new>

#include "core/base/error.h"

namespace trawl {
namespace {

thread_local std::shared_ptr<MemoryAccount> current_account;

}  // namespace

void MemoryAccount::Charge(size_t bytes) {
  const auto amount = static_cast<int64_t>(bytes);
  if (used_.fetch_add(amount, std::memory_order_relaxed) + amount > limit_) {
    Release(bytes);
    Fail(ErrorCode::kOutOfMemory, "The query needs more memory than query_mem_limit allows ({} bytes)", limit_);
  }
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
