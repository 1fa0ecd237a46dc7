#pragma once

#include <cstdint>
#include <random>

namespace trawl {

// For names that must not repeat; not for secrets.
inline uint64_t RandomBits() {
  thread_local std::mt19937_64 random((uint64_t{std::random_device()()} << 32) | std::random_device()());
  return random();
}

}  // namespace trawl
