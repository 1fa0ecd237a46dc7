#include <algorithm>
#include <array>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/expr/build.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

using Text = std::string_view;

constexpr std::array<Text, 12> kMonths = {"January", "February", "March",     "April",   "May",      "June",
                                          "July",    "August",   "September", "October", "November", "December"};
constexpr std::array<Text, 7> kWeekdays = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                           "Friday", "Saturday", "Sunday"};

// What %T and %r stand for.
Text ClockFormat(char specifier) { return specifier == 'T' ? "%H:%i:%s" : "%h:%i:%s %p"; }

Text OrdinalSuffix(int day) {
  constexpr std::array<Text, 4> kSuffixes = {"th", "st", "nd", "rd"};
  return day / 10 == 1 || day % 10 > 3 ? "th" : kSuffixes[day % 10];
}

void AppendFormatted(int64_t micros, Text format, std::string& out) {
  const CivilTime time = CivilTime::FromMicros(micros);
  const int hour12 = (time.hour + 11) % 12 + 1;
  const auto number = [&](int value, size_t width) {
    const fmt::format_int digits(value);
    out.append(width - std::min(width, digits.size()), '0').append(digits.data(), digits.size());
  };
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%' || i + 1 == format.size()) {
      out += format[i];
      continue;
    }
    // clang-format off
    switch (const char specifier = format[++i]) {
      case 'Y': number(time.year, 4); break;
      case 'y': number(time.year % 100, 2); break;
      case 'm': number(time.month, 2); break;
      case 'c': number(time.month, 1); break;
      case 'M': out += kMonths[time.month - 1]; break;
      case 'b': out += kMonths[time.month - 1].substr(0, 3); break;
      case 'd': number(time.day, 2); break;
      case 'e': number(time.day, 1); break;
      case 'D': number(time.day, 1); out += OrdinalSuffix(time.day); break;
      case 'j': number(DayOfYear(micros), 3); break;
      case 'W': out += kWeekdays[Weekday(micros)]; break;
      case 'a': out += kWeekdays[Weekday(micros)].substr(0, 3); break;
      case 'w': number((Weekday(micros) + 1) % 7, 1); break;
      case 'U': number(WeekOfYear(micros, 0).week, 2); break;
      case 'u': number(WeekOfYear(micros, 1).week, 2); break;
      case 'V': number(WeekOfYear(micros, 2).week, 2); break;
      case 'v': number(WeekOfYear(micros, 3).week, 2); break;
      case 'X': number(WeekOfYear(micros, 2).year, 4); break;
      case 'x': number(WeekOfYear(micros, 3).year, 4); break;
      case 'H': number(time.hour, 2); break;
      case 'k': number(time.hour, 1); break;
      case 'h': case 'I': number(hour12, 2); break;
      case 'l': number(hour12, 1); break;
      case 'p': out += time.hour < 12 ? "AM" : "PM"; break;
      case 'i': number(time.minute, 2); break;
      case 'S': case 's': number(time.second, 2); break;
      case 'f': number(time.micro, kMaxFractionDigits); break;
      case 'T': case 'r': AppendFormatted(micros, ClockFormat(specifier), out); break;
      default: out += specifier;
    }
    // clang-format on
  }
}

class FormattedDateReader {
 public:
  explicit FormattedDateReader(Text text) : rest_(text) {}

  std::optional<int64_t> Read(Text format) {
    if (!Follow(format)) return std::nullopt;
    if (half_day_ >= 0) time_.hour = time_.hour % 12 + 12 * half_day_;
    if (week_ >= 0) return InWeek();
    if (day_of_year_ == 0) return time_.ToMicros();
    time_.month = time_.day = 1;
    const std::optional<int64_t> start = time_.ToMicros();
    if (!start || day_of_year_ > 337 + DaysInMonth(time_.year, 2)) return std::nullopt;
    return *start + (day_of_year_ - 1) * kMicrosPerDay;
  }

 private:
  // The day that has this weekday in that week of the year.
  std::optional<int64_t> InWeek() {
    time_.month = time_.day = 1;
    const std::optional<int64_t> start = time_.ToMicros();
    if (!start || weekday_ == 0) return std::nullopt;
    const int64_t near = *start + (7 * (week_ - 1) + weekday_ - 1 - Weekday(*start)) * kMicrosPerDay;
    for (const int64_t time : {near - 7 * kMicrosPerDay, near, near + 7 * kMicrosPerDay}) {
      if (!IsInDateRange(time)) continue;
      if (const auto [year, week] = WeekOfYear(time, week_mode_); year == time_.year && week == week_) return time;
    }
    return std::nullopt;
  }

  // As in MySQL, the text may end before the format does, or go on after it.
  bool Follow(Text format) {
    for (size_t i = 0; i < format.size(); ++i) {
      rest_ = Trim(rest_);
      if (rest_.empty()) break;
      if (IsSpace(format[i])) continue;
      if (!(format[i] == '%' && i + 1 < format.size() ? Field(format[++i]) : Word(format.substr(i, 1)))) return false;
    }
    return true;
  }

  bool Field(char specifier) {
    // clang-format off
    switch (specifier) {
      case 'Y': return Year(4);
      case 'y': return Year(2);
      case 'm': case 'c': return Number(2, time_.month) > 0;
      case 'M': return Name(kMonths, Text::npos, time_.month);
      case 'b': return Name(kMonths, 3, time_.month);
      case 'd': case 'e': return Number(2, time_.day) > 0;
      case 'D': return Number(2, time_.day) > 0 && Word(OrdinalSuffix(time_.day));
      case 'j': return Number(3, day_of_year_) > 0;
      case 'W': return Name(kWeekdays, Text::npos, weekday_);
      case 'a': return Name(kWeekdays, 3, weekday_);
      case 'X': case 'x': return Year(4);
      case 'V': case 'v': week_mode_ = specifier == 'V' ? 2 : 3; return Number(2, week_) > 0;
      case 'H': case 'k': return Number(2, time_.hour) > 0;
      case 'h': case 'I': case 'l': half_day_ = std::max(half_day_, 0); return Number(2, time_.hour) > 0 && time_.hour <= 12;
      case 'p': half_day_ = Word("PM") ? 1 : 0; return half_day_ == 1 || Word("AM");
      case 'i': return Number(2, time_.minute) > 0;
      case 'S': case 's': return Number(2, time_.second) > 0;
      case 'f': return Fraction();
      case 'T': case 'r': return Follow(ClockFormat(specifier));
      case '%': return Word("%");
      default: Fail(ErrorCode::kNotSupported, "str_to_date cannot read %{}", specifier);
    }
    // clang-format on
  }

  // Returns how many digits there were.
  int Number(int max_digits, int& value) {
    int digits = 0;
    for (value = 0; digits < max_digits && !rest_.empty() && IsDigit(rest_[0]); ++digits, rest_.remove_prefix(1)) {
      value = value * 10 + (rest_[0] - '0');
    }
    return digits;
  }

  bool Year(int max_digits) {
    const int digits = Number(max_digits, time_.year);
    if (digits <= 2) time_.year += time_.year < 70 ? 2000 : 1900;
    return digits > 0;
  }

  bool Fraction() {
    const int digits = Number(kMaxFractionDigits, time_.micro);
    time_.micro *= static_cast<int>(PowerOfTen(kMaxFractionDigits - digits));
    return digits > 0;
  }

  bool Word(Text word) {
    if (!EqualsIgnoringCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool Name(std::span<const Text> names, size_t length, int& number) {
    number = 1;
    for (const Text name : names) {
      if (Word(name.substr(0, length))) return true;
      ++number;
    }
    return false;
  }

  Text rest_;
  CivilTime time_{-1, 0, 0};  // not a date until the text gives one
  int half_day_ = -1;         // 0 or 1 on a twelve-hour clock
  int day_of_year_ = 0;
  int weekday_ = 0;  // Monday is 1
  int week_ = -1;
  int week_mode_ = 0;
};

// There is no TIME type, so a length of time is text: [-]hours:minutes:seconds[.fraction].
std::string TimeDifference(int64_t to, int64_t from) {
  const int64_t length = std::abs(to - from);
  std::string text = fmt::format("{}{:02}", to < from ? "-" : "", length / kMicrosPerHour);
  AppendFormatted(length % kMicrosPerHour, length % kMicrosPerSecond == 0 ? ":%i:%s" : ":%i:%s.%f", text);
  return text;
}

// Of such a length, or of the clock of a date and time.
std::optional<std::string> TimeFormat(Text time, Text format) {
  time = Split(Trim(time), " ").back();
  std::string text = time.starts_with('-') ? "-" : "";
  const size_t colon = std::min(time.find(':'), time.size());
  const std::optional<uint32_t> hours = ParseInteger<uint32_t>(time.substr(text.size(), colon - text.size()));
  const std::optional<int64_t> rest =
      FormattedDateReader(fmt::format("1970-01-01{}", time.substr(colon))).Read("%Y-%m-%d:%i:%s.%f");
  if (!hours || !rest || colon == time.size()) return std::nullopt;
  for (size_t at = 0, size = 0; at < format.size(); at += size) {
    const Text part = format.substr(at, size = format[at] == '%' ? 2 : 1);
    const bool has_all_hours = part == "%H" || part == "%k" || part == "%T";
    if (has_all_hours) text += fmt::format("{:0{}}", *hours, part == "%k" ? 1 : 2);
    AppendFormatted(*rest + *hours % 24 * kMicrosPerHour, part == "%T" ? ":%i:%s" : has_all_hours ? "" : part, text);
  }
  return text;
}

Signature StrToDateSignature(Arguments arguments) {
  const ExprPtr format = MakeCast(arguments[1], kString);
  if (!format->is_literal() || format->is_null()) return {{kString}, kDateTimeMicros};
  const auto uses = [&](Text specifiers) {
    return std::ranges::any_of(specifiers, [&](char c) {
      return format->value.text().find(std::string{'%', c}) != Text::npos;
    });
  };
  if (uses("f")) return {{kString}, kDateTimeMicros};
  return {{kString}, uses("HkhIlisSTr") ? kDateTime : kDate};
}

Kernel StrToDateKernel(Arguments, Type type) {
  return MakeKernel(type, [type](Text text, Text format) {
    const std::optional<int64_t> micros = FormattedDateReader(text).Read(format);
    return micros && type == kDate ? std::optional(FloorDivide(*micros, kMicrosPerDay)) : micros;
  });
}

}  // namespace

void AddDateTextFunctions(FunctionRegistry& registry) {
  registry.Add("date_format", {{kDateTimeMicros, kString}, kString}, MakeKernel(kString, [](int64_t time, Text format) {
                 std::string text;
                 AppendFormatted(time, format, text);
                 return text;
               }));
  registry.AddExpansion("monthname", {1}, [](const ExprList& time) {
    return MakeCall("date_format", {time[0], MakeString("%M")});
  });
  registry.AddExpansion("dayname", {1}, [](const ExprList& time) {
    return MakeCall("date_format", {time[0], MakeString("%W")});
  });
  registry.Add("timediff", {{kDateTimeMicros, kDateTimeMicros}, kString},
               MakeKernel(kString, [](int64_t to, int64_t from) { return TimeDifference(to, from); }));
  registry.Add("time_format", {{kString, kString}, kString},
               MakeKernel(kString, [](Text time, Text format) { return TimeFormat(time, format); }));
  registry.Add({"str_to_date", {2}, StrToDateSignature, StrToDateKernel});
}

}  // namespace trawl
