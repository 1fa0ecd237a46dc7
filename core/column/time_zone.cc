#include "core/column/time_zone.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"

namespace trawl {
namespace {

std::optional<int64_t> ParseOffset(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text.substr(1), ":");
  if (parts.size() != 2) return std::nullopt;
  const std::optional<uint8_t> hours = ParseInteger<uint8_t>(parts[0]);
  const std::optional<uint8_t> minutes = ParseInteger<uint8_t>(parts[1]);
  if (!hours || !minutes || *hours > 14 || *minutes > 59) return std::nullopt;
  return (text[0] == '-' ? -1 : 1) * (*hours * kMicrosPerHour + *minutes * kMicrosPerMinute);
}

// The name becomes a path under the zone database, so it must not lead anywhere else.
bool IsZoneName(std::string_view name) {
  const auto allowed = [](char c) { return IsLetter(c) || IsDigit(c) || c == '/' || c == '_' || c == '-' || c == '+'; };
  return !name.empty() && name.size() < 64 && IsLetter(name[0]) && std::ranges::all_of(name, allowed) &&
         name != "localtime";
}

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  TimeZone zone;
  if (EqualsIgnoringCase(name, "UTC") || EqualsIgnoringCase(name, "SYSTEM")) return zone;
  if (name.starts_with('+') || name.starts_with('-')) {
    zone.fixed_offset_ = ParseOffset(name);
    return zone.fixed_offset_ ? std::optional(zone) : std::nullopt;
  }
  if (!IsZoneName(name) || !absl::LoadTimeZone(std::string(name), &zone.rules_)) return std::nullopt;
  zone.fixed_offset_.reset();
  return zone;
}

TimeZone TimeZone::Named(std::string_view name) {
  if (const std::optional<TimeZone> zone = Find(name)) return *zone;
  Fail(ErrorCode::kUnknownTimeZone, "Unknown or incorrect time zone: '{}'", Abbreviate(name));
}

int64_t TimeZone::OffsetAt(int64_t instant) const {
  return rules_.At(absl::FromUnixMicros(instant)).offset * kMicrosPerSecond;
}

TimeZone::Instants TimeZone::ToInstants(int64_t wall_clock) const {
  if (fixed_offset_) return {wall_clock - *fixed_offset_, wall_clock - *fixed_offset_};
  const int64_t seconds = FloorDivide(wall_clock, kMicrosPerSecond);
  const int64_t fraction = wall_clock - seconds * kMicrosPerSecond;
  const absl::TimeZone::TimeInfo info = rules_.At(absl::CivilSecond(1970) + seconds);
  if (info.kind == absl::TimeZone::TimeInfo::SKIPPED) {
    return {absl::ToUnixMicros(info.trans), absl::ToUnixMicros(info.trans)};
  }
  return {absl::ToUnixMicros(info.pre) + fraction, absl::ToUnixMicros(info.post) + fraction};
}

}  // namespace trawl
