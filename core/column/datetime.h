#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace trawl {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;
inline constexpr int64_t kMinDateTime = -719'528 * kMicrosPerDay;       // 0000-01-01
inline constexpr int64_t kMaxDateTime = 2'932'897 * kMicrosPerDay - 1;  // the end of 9999-12-31

inline bool IsInDateRange(int64_t micros) { return micros >= kMinDateTime && micros <= kMaxDateTime; }

// A reading of the calendar and the clock, in no time zone.
struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  int second = 0;
  int micro = 0;

  static CivilTime FromMicros(int64_t micros);
  // Nothing if there is no such day or time in the years 0 to 9999.
  std::optional<int64_t> ToMicros() const;
};

int DaysInMonth(int year, int month);
// Monday is 0.
int Weekday(int64_t micros);
int DayOfYear(int64_t micros);

struct YearWeek {
  int year;
  int week;
};
// `mode` is that of MySQL's WEEK(); 3 is ISO 8601's numbering.
YearWeek WeekOfYear(int64_t micros, int64_t mode);

// Keeps the day of the month where the month has it, and takes its last day otherwise.
std::optional<int64_t> AddMonths(int64_t micros, int64_t months);

// Drops all but `digits` digits of the fraction of a second.
int64_t TruncateFraction(int64_t micros, int digits);

// Calendar periods. Weeks begin on Monday.
enum class TimeUnit : uint8_t { kSecond, kMinute, kHour, kDay, kWeek, kMonth, kQuarter, kYear };
std::optional<TimeUnit> ParseTimeUnit(std::string_view name);
// In microseconds up to a week, and in months beyond.
int64_t SizeOfUnit(TimeUnit unit);
int64_t StartOfPeriod(int64_t micros, TimeUnit unit);
int64_t StartOfNextPeriod(int64_t micros, TimeUnit unit);

struct ParsedDateTime {
  int64_t micros = 0;                 // as written, before any offset; further digits are cut
  std::optional<int64_t> utc_offset;  // in microseconds, if the text has one
  bool has_time = false;
  int fraction_digits = 0;
};

// Reads ISO 8601 and MySQL's looser spellings: 2024-03-01, 2024/3/1 10:00, 2024-03-01T10:00:05.6+09:00, 20240301.
std::optional<ParsedDateTime> ParseDateTime(std::string_view text);

void AppendDate(int64_t days, std::string& out);
void AppendDateTime(int64_t micros, int fraction_digits, std::string& out);

}  // namespace trawl
