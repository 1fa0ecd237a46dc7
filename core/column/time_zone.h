#pragma once

#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace trawl {

// Converts between instants and wall-clock times, both in microseconds since 1970. Cheap to copy; thread-safe.
class TimeZone {
 public:
  // "UTC", "SYSTEM" (which is UTC), "+05:30" or "Europe/Berlin".
  static std::optional<TimeZone> Find(std::string_view name);
  // Fails on an unknown name.
  static TimeZone Named(std::string_view name);

  // The offset from UTC, if it never changes.
  std::optional<int64_t> fixed_offset() const { return fixed_offset_; }

  int64_t ToWallClock(int64_t instant) const { return instant + (fixed_offset_ ? *fixed_offset_ : OffsetAt(instant)); }

  // When clocks go back, a wall-clock time comes twice. When they jump over it, both are the instant of the jump.
  struct Instants {
    int64_t first;
    int64_t last;
  };
  Instants ToInstants(int64_t wall_clock) const;

 private:
  int64_t OffsetAt(int64_t instant) const;

  std::optional<int64_t> fixed_offset_ = 0;
  absl::TimeZone rules_;
};

}  // namespace trawl
