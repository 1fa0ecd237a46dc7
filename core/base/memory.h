#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace trawl {

// The bytes that one query holds in one process, or that all of them do. Thread-safe.
class MemoryAccount {
 public:
  // A query's is part of that of its `process`.
  explicit MemoryAccount(int64_t limit, std::shared_ptr<MemoryAccount> process = nullptr)
      : limit_(limit), process_(std::move(process)) {}
  MemoryAccount(const MemoryAccount&) = delete;
  MemoryAccount& operator=(const MemoryAccount&) = delete;
  ~MemoryAccount() { Release(used()); }

  // Fails, charging nothing, if that would pass either limit.
  void Charge(size_t bytes);
  void Release(size_t bytes) { Add(-static_cast<int64_t>(bytes)); }
  // Whether memory is so short that whoever holds so many bytes, and can do without them, should.
  bool ShouldShed(size_t held) const;

  int64_t used() const { return used_.load(std::memory_order_relaxed); }
  int64_t limit() const { return limit_; }

 private:
  // Returns the account that this has taken past its limit, or null.
  const MemoryAccount* Add(int64_t bytes);

  const int64_t limit_;
  const std::shared_ptr<MemoryAccount> process_;
  std::atomic<int64_t> used_ = 0;
};

// Bytes that are charged now, and will be needed later, so that others make way for them in time.
class Reservation {
 public:
  explicit Reservation(std::shared_ptr<MemoryAccount> account) : account_(std::move(account)) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { account_->Release(bytes_); }

  size_t bytes() const { return bytes_; }
  void Resize(size_t bytes) {
    bytes > bytes_ ? account_->Charge(bytes - bytes_) : account_->Release(bytes_ - bytes);
    bytes_ = bytes;
  }

 private:
  const std::shared_ptr<MemoryAccount> account_;
  size_t bytes_ = 0;
};

// While it lives, this thread's allocations are charged to `account`.
class MemoryScope {
 public:
  explicit MemoryScope(std::shared_ptr<MemoryAccount> account);
  ~MemoryScope();
  MemoryScope(const MemoryScope&) = delete;
  MemoryScope& operator=(const MemoryScope&) = delete;

 private:
  std::shared_ptr<MemoryAccount> outer_;
};

// Uninitialized bytes, charged to the account in scope when they were first allocated.
class Allocation {
 public:
  Allocation() = default;
  explicit Allocation(size_t bytes) { Grow(bytes); }
  Allocation(Allocation&& other) noexcept { Swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Swap(other);
    return *this;
  }
  ~Allocation();

  // Keeps the contents.
  void Grow(size_t bytes);
  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  void Swap(Allocation& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    account_.swap(other.account_);
  }

  char* data_ = nullptr;
  size_t size_ = 0;
  std::shared_ptr<MemoryAccount> account_;
};

// A vector of plain values that is charged to its query, and leaves new elements uninitialized unless told.
template <typename T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(size_t size) { resize(size); }
  Buffer(size_t size, T fill) { resize(size, fill); }
  Buffer(Buffer&& other) noexcept : bytes_(std::move(other.bytes_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    bytes_ = Allocation(std::move(other.bytes_));
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return reinterpret_cast<T*>(bytes_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(bytes_.data()); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }

  void reserve(size_t size) {
    if (size * sizeof(T) > bytes_.size()) bytes_.Grow(std::max(size * sizeof(T), bytes_.size() * 2));
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void resize(size_t size, T fill) {
    reserve(size);
    if (size > size_) std::fill(end(), data() + size, fill);
    size_ = size;
  }
  void push_back(T value) {
    reserve(size_ + 1);
    data()[size_++] = value;
  }
  void append(std::span<const T> values) {
    reserve(size_ + values.size());
    std::copy(values.begin(), values.end(), end());
    size_ += values.size();
  }
  void clear() { size_ = 0; }

 private:
  Allocation bytes_;
  size_t size_ = 0;
};

}  // namespace trawl
