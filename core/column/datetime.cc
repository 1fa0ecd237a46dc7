#include "core/column/datetime.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "core/base/text.h"
#include "core/column/decimal.h"

namespace trawl {
namespace {

namespace chrono = std::chrono;

class DateTimeScanner {
 public:
  explicit DateTimeScanner(std::string_view text) : rest_(text) {}

  std::optional<ParsedDateTime> Scan() {
    const auto digits = std::ranges::find_if_not(rest_, IsDigit) - rest_.begin();
    compact_ = digits == 8 || digits == 14;
    const bool has_date = Number(4, 4, time_.year) && Part('-', '/', time_.month) && Part('-', '/', time_.day);
    if (!has_date || (!rest_.empty() && !Time()) || !rest_.empty()) return std::nullopt;
    const std::optional<int64_t> micros = time_.ToMicros();
    if (!micros) return std::nullopt;
    parsed_.micros = *micros;
    return parsed_;
  }

 private:
  bool Take(char c, char alternative) {
    if (rest_.empty() || (rest_[0] != c && rest_[0] != alternative)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool Number(size_t min_digits, size_t max_digits, int& value) {
    size_t count = 0;
    for (value = 0; count < std::min(max_digits, rest_.size()) && IsDigit(rest_[count]); ++count) {
      value = value * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    return count >= min_digits;
  }

  bool Part(char separator, char alternative, int& value) {
    return compact_ ? Number(2, 2, value) : Take(separator, alternative) && Number(1, 2, value);
  }

  bool Time() {
    parsed_.has_time = true;
    if ((!Take('T', ' ') && !compact_) || !Number(1, 2, time_.hour)) return false;
    for (int* field : {&time_.minute, &time_.second}) {
      if (rest_.empty() || !(compact_ ? IsDigit(rest_[0]) : rest_[0] == ':')) return Offset();
      if (!Part(':', ':', *field)) return false;
    }
    if (Take('.', ',')) {
      const size_t before = rest_.size();
      if (!Number(1, kMaxFractionDigits, time_.micro)) return false;
      parsed_.fraction_digits = static_cast<int>(before - rest_.size());
      time_.micro *= static_cast<int>(PowerOfTen(kMaxFractionDigits - parsed_.fraction_digits));
      while (!rest_.empty() && IsDigit(rest_[0])) rest_.remove_prefix(1);
    }
    return Offset();
  }

  bool Offset() {
    if (rest_.empty()) return true;
    parsed_.utc_offset = 0;
    if (Take('Z', 'z')) return true;
    const int sign = rest_[0] == '-' ? -1 : 1;
    int hours = 0;
    int minutes = 0;
    if (!Take('+', '-') || !Number(2, 2, hours)) return false;
    if ((Take(':', ':') || !rest_.empty()) && !Number(2, 2, minutes)) return false;
    parsed_.utc_offset = sign * (hours * kMicrosPerHour + minutes * kMicrosPerMinute);
    return hours <= 18 && minutes < 60;
  }

  std::string_view rest_;
  bool compact_ = false;
  CivilTime time_;
  ParsedDateTime parsed_;
};

void WriteDigits(int value, char* first, int count) {
  for (char* digit = first + count; digit != first; value /= 10) *--digit = static_cast<char>('0' + value % 10);
}

void AppendFields(int64_t micros, size_t length, std::string& out) {
  const CivilTime time = CivilTime::FromMicros(micros);
  auto text = std::to_array("0000-00-00 00:00:00.000000");
  WriteDigits(time.year, text.data(), 4);
  WriteDigits(time.month, &text[5], 2);
  WriteDigits(time.day, &text[8], 2);
  WriteDigits(time.hour, &text[11], 2);
  WriteDigits(time.minute, &text[14], 2);
  WriteDigits(time.second, &text[17], 2);
  WriteDigits(time.micro, &text[20], kMaxFractionDigits);
  out.append(text.data(), length);
}

}  // namespace

CivilTime CivilTime::FromMicros(int64_t micros) {
  const int64_t days = FloorDivide(micros, kMicrosPerDay);
  const int64_t of_day = micros - days * kMicrosPerDay;
  const auto seconds = static_cast<int>(of_day / kMicrosPerSecond);
  const chrono::year_month_day date{chrono::sys_days(chrono::days(days))};
  return {static_cast<int>(date.year()),
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day())),
          seconds / 3600,
          seconds / 60 % 60,
          seconds % 60,
          static_cast<int>(of_day % kMicrosPerSecond)};
}

std::optional<int64_t> CivilTime::ToMicros() const {
  if (year < 0 || year > 9999 || month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month) || hour > 23 ||
      minute > 59 || second > 59) {
    return std::nullopt;
  }
  const int64_t days = chrono::sys_days(chrono::year(year) / month / day).time_since_epoch().count();
  return days * kMicrosPerDay + hour * kMicrosPerHour + minute * kMicrosPerMinute + second * kMicrosPerSecond + micro;
}

int DaysInMonth(int year, int month) {
  return static_cast<int>(static_cast<unsigned>((chrono::year(year) / month / chrono::last).day()));
}

int Weekday(int64_t micros) { return static_cast<int>((FloorDivide(micros, kMicrosPerDay) % 7 + 10) % 7); }

int DayOfYear(int64_t micros) {
  return static_cast<int>((micros - StartOfPeriod(micros, TimeUnit::kYear)) / kMicrosPerDay) + 1;
}

YearWeek WeekOfYear(int64_t micros, int64_t mode) {
  const bool begins_on_monday = (mode & 1) != 0;
  const bool has_no_week_zero = (mode & 2) != 0;
  const bool first_week_needs_four_days = begins_on_monday != ((mode & 4) != 0);
  const auto first_week_of = [&](int year) {
    const int64_t new_year = chrono::sys_days(chrono::year(year) / 1 / 1).time_since_epoch().count();
    const int into_week = (Weekday(new_year * kMicrosPerDay) + (begins_on_monday ? 0 : 1)) % 7;
    return new_year - into_week + (into_week <= (first_week_needs_four_days ? 3 : 0) ? 0 : 7);
  };
  const int64_t day = FloorDivide(micros, kMicrosPerDay);
  int year = CivilTime::FromMicros(micros).year;
  if (has_no_week_zero) year += (day >= first_week_of(year + 1)) - (day < first_week_of(year));
  return {year, static_cast<int>(FloorDivide(day - first_week_of(year), 7)) + 1};
}

std::optional<int64_t> AddMonths(int64_t micros, int64_t months) {
  constexpr int64_t kMonthsInRange = 120'000;
  CivilTime time = CivilTime::FromMicros(micros);
  const int64_t total = time.year * 12 + time.month - 1 + std::clamp(months, -kMonthsInRange, kMonthsInRange);
  if (total < 0) return std::nullopt;
  time.year = static_cast<int>(total / 12);
  time.month = static_cast<int>(total % 12) + 1;
  time.day = std::min(time.day, DaysInMonth(time.year, time.month));
  return time.ToMicros();
}

int64_t TruncateFraction(int64_t micros, int digits) {
  const auto unit = static_cast<int64_t>(PowerOfTen(kMaxFractionDigits - digits));
  return FloorDivide(micros, unit) * unit;
}

std::optional<TimeUnit> ParseTimeUnit(std::string_view name) {
  constexpr std::array<std::string_view, 8> kNames = {"second", "minute", "hour",    "day",
                                                      "week",   "month",  "quarter", "year"};
  const auto* found = std::ranges::find(kNames, ToLower(name));
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<TimeUnit>(found - kNames.begin()));
}

int64_t SizeOfUnit(TimeUnit unit) {
  constexpr std::array<int64_t, 8> kSizes = {
      kMicrosPerSecond, kMicrosPerMinute, kMicrosPerHour, kMicrosPerDay, 7 * kMicrosPerDay, 1, 3, 12};
  return kSizes[static_cast<size_t>(unit)];
}

int64_t StartOfPeriod(int64_t micros, TimeUnit unit) {
  const int64_t size = SizeOfUnit(unit);
  if (unit < TimeUnit::kWeek) return FloorDivide(micros, size) * size;
  if (unit == TimeUnit::kWeek) {
    return std::max(kMinDateTime, (FloorDivide(micros, kMicrosPerDay) - Weekday(micros)) * kMicrosPerDay);
  }
  const CivilTime time = CivilTime::FromMicros(micros);
  return CivilTime{time.year, time.month - (time.month - 1) % static_cast<int>(size)}.ToMicros().value();
}

int64_t StartOfNextPeriod(int64_t micros, TimeUnit unit) {
  const int64_t size = SizeOfUnit(unit);
  const int64_t start = StartOfPeriod(micros, unit);
  return unit <= TimeUnit::kWeek ? start + size : AddMonths(start, size).value_or(kMaxDateTime + 1);
}

std::optional<ParsedDateTime> ParseDateTime(std::string_view text) { return DateTimeScanner(text).Scan(); }

void AppendDate(int64_t days, std::string& out) { AppendFields(days * kMicrosPerDay, 10, out); }

void AppendDateTime(int64_t micros, int fraction_digits, std::string& out) {
  AppendFields(micros, fraction_digits > 0 ? 20 + fraction_digits : 19, out);
}

}  // namespace trawl
