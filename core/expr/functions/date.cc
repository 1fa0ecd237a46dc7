#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/column/time_zone.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

using Micros = int64_t;

// A step of an INTERVAL: so many microseconds, or so many months.
struct Step {
  int64_t micros;
  int64_t months;
};

TimeUnit UnitArgument(Arguments arguments, size_t index, std::string_view function) {
  const Value& name = ConstantArgument(arguments, index, function);
  const bool is_text = !name.is_null() && arguments[index]->type.is_string();
  if (const std::optional<TimeUnit> unit = is_text ? ParseTimeUnit(name.text()) : std::nullopt) return *unit;
  Fail(ErrorCode::kBadArguments, "The unit of {} is one of second, minute, hour, day, week, month, quarter and year",
       function);
}

bool NamesUnit(const Expr& expr, std::string_view unit) {
  return expr.is_literal() && expr.type.is_string() && !expr.is_null() && EqualsIgnoringCase(expr.value.text(), unit);
}

Step StepArgument(Arguments arguments, size_t index, std::string_view function) {
  if (NamesUnit(*arguments[index], "microsecond")) return {1, 0};
  if (NamesUnit(*arguments[index], "millisecond")) return {1000, 0};
  const TimeUnit unit = UnitArgument(arguments, index, function);
  return unit <= TimeUnit::kWeek ? Step{SizeOfUnit(unit), 0} : Step{0, SizeOfUnit(unit)};
}

std::optional<Micros> IfInRange(Int128 micros) {
  return micros >= kMinDateTime && micros <= kMaxDateTime ? std::optional(static_cast<Micros>(micros)) : std::nullopt;
}

// A DATE is held in days. Kernels that keep the type work in microseconds, and divide by this at the end.
int64_t MicrosPerTick(Type type) { return type == kDate ? kMicrosPerDay : 1; }

// date_add(time, count, unit)
Signature DateAddSignature(Arguments arguments) {
  const Step step = StepArgument(arguments, 2, "date_add");
  Type type = TemporalType(*arguments[0]);
  if (step.micros % kMicrosPerDay != 0) type = CommonType(type, kDateTime);
  const bool is_fractional = step.micros == kMicrosPerSecond && !NumericType(*arguments[1]).is_integer();
  if (is_fractional || step.micros % kMicrosPerSecond != 0) type = kDateTimeMicros;
  return {{type, is_fractional ? Type::Decimal(kMaxInt64DecimalDigits, kMaxFractionDigits) : kBigInt, kString}, type};
}

Kernel DateAddKernel(Arguments arguments, Type type) {
  const Step step = arguments[1]->type.is_decimal() ? Step{1, 0} : StepArgument(arguments, 2, "date_add");
  return MakeKernel(type, [step, tick = MicrosPerTick(type)](int64_t time, int64_t count) {
    const std::optional<Micros> sum =
        step.months != 0 ? AddMonths(time * tick, std::clamp<int64_t>(count, INT32_MIN, INT32_MAX) * step.months)
                         : IfInRange(Int128{time} * tick + Int128{count} * step.micros);
    return sum ? std::optional(*sum / tick) : std::nullopt;
  });
}

int64_t WholeMonthsBetween(Micros from, Micros to) {
  if (to < from) return -WholeMonthsBetween(to, from);
  const CivilTime a = CivilTime::FromMicros(from);
  const CivilTime b = CivilTime::FromMicros(to);
  const bool is_short = to - StartOfPeriod(to, TimeUnit::kMonth) < from - StartOfPeriod(from, TimeUnit::kMonth);
  return (b.year - a.year) * 12 + b.month - a.month - (is_short ? 1 : 0);
}

Kernel TimestampDiffKernel(Arguments arguments, Type type) {
  return MakeKernel(type,
                    [step = StepArgument(arguments, 0, "timestampdiff")](std::string_view, Micros from, Micros to) {
                      return step.months != 0 ? WholeMonthsBetween(from, to) / step.months : (to - from) / step.micros;
                    });
}

Signature DateTruncSignature(Arguments arguments) {
  const Type type = TemporalType(*arguments[1]);
  return {{kString, type}, type == kDate ? kDate : kDateTime};
}

Kernel DateTruncKernel(Arguments arguments, Type type) {
  const TimeUnit unit = UnitArgument(arguments, 0, "date_trunc");
  return MakeKernel(type, [unit, tick = MicrosPerTick(type)](std::string_view, int64_t time) {
    return StartOfPeriod(time * tick, unit) / tick;
  });
}

// time_slice(time, count, unit): periods of that length follow each other from 0001-01-01, which was a Monday.
Kernel TimeSliceKernel(Arguments arguments, Type type) {
  const TimeUnit unit = UnitArgument(arguments, 2, "time_slice");
  return MakeKernel(type, [unit](Micros time, int64_t count) {
    constexpr Micros kOrigin = kMinDateTime + 366 * kMicrosPerDay;
    if (count < 1) Fail(ErrorCode::kBadArguments, "The interval of time_slice must be positive");
    const Int128 length = Int128{count} * SizeOfUnit(unit);
    const auto floor = [&](Int128 distance) { return DivideRounding(distance, length, Rounding::kFloor) * length; };
    if (unit <= TimeUnit::kWeek) return IfInRange(kOrigin + floor(time - kOrigin));
    return time < kOrigin ? std::nullopt
                          : AddMonths(kOrigin, static_cast<int64_t>(floor(WholeMonthsBetween(kOrigin, time))));
  });
}

TimeZone ZoneArgument(Arguments arguments, std::string_view function) {
  return TimeZone::Named(ConstantArgument(arguments, arguments.size() - 1, function).text());
}

Kernel UnixTimestampKernel(Arguments arguments, Type type) {
  return MakeKernel(type, [zone = ZoneArgument(arguments, "unix_timestamp")](Micros time) {
    return FloorDivide(zone.ToInstants(time).first, kMicrosPerSecond);
  });
}

Signature FromUnixTimeSignature(Arguments arguments) {
  const Type type = NumericType(*arguments[0]);
  const int digits = type.is_floating() ? kMaxFractionDigits : std::min<int>(type.scale, kMaxFractionDigits);
  return {{Type::Decimal(kMaxDecimalDigits, kMaxFractionDigits), kString}, Type::DateTime(digits)};
}

Kernel FromUnixTimeKernel(Arguments arguments, Type type) {
  return MakeKernel(type, [zone = ZoneArgument(arguments, "from_unixtime")](Int128 instant) {
    return IfInRange(instant) ? IfInRange(zone.ToWallClock(static_cast<Micros>(instant))) : std::nullopt;
  });
}

Signature ConvertTzSignature(Arguments arguments) {
  const Type type = CommonType(TemporalType(*arguments[0]), kDateTime);
  return {{type, kString}, type};
}

Kernel ConvertTzKernel(Arguments arguments, Type type) {
  const auto constant_zone = [&](size_t i) {
    const bool is_known = arguments[i]->is_literal() && !arguments[i]->is_null();
    return is_known ? std::optional(TimeZone::Named(arguments[i]->value.text())) : std::nullopt;
  };
  return MakeKernel(type, [source = constant_zone(1), target = constant_zone(2)](Micros time, std::string_view from,
                                                                                 std::string_view to) {
    const Micros instant = (source ? *source : TimeZone::Named(from)).ToInstants(time).first;
    return IfInRange((target ? *target : TimeZone::Named(to)).ToWallClock(instant));
  });
}

Kernel FromIso8601Kernel(Arguments arguments, Type type) {
  return MakeKernel(type, [zone = ZoneArgument(arguments, "from_iso8601")](std::string_view text) {
    const std::optional<ParsedDateTime> parsed = ParseDateTime(Trim(text));
    if (!parsed) return std::optional<Micros>();
    return IfInRange(parsed->utc_offset ? zone.ToWallClock(parsed->micros - *parsed->utc_offset) : parsed->micros);
  });
}

Micros TimeOfDay(Micros time) { return (time - kMinDateTime) % kMicrosPerDay; }

void AddParts(FunctionRegistry& registry) {
  const auto add = [&](const char* name, auto part) {
    registry.Add(name, {{kDateTimeMicros}, kInt},
                 MakeKernel(kInt, [part](Micros time) -> int64_t { return part(time); }));
  };
  add("year", [](Micros time) { return CivilTime::FromMicros(time).year; });
  add("quarter", [](Micros time) { return (CivilTime::FromMicros(time).month + 2) / 3; });
  add("month", [](Micros time) { return CivilTime::FromMicros(time).month; });
  add("day", [](Micros time) { return CivilTime::FromMicros(time).day; });
  add("hour", [](Micros time) { return TimeOfDay(time) / kMicrosPerHour; });
  add("minute", [](Micros time) { return TimeOfDay(time) / kMicrosPerMinute % 60; });
  add("second", [](Micros time) { return TimeOfDay(time) / kMicrosPerSecond % 60; });
  add("microsecond", [](Micros time) { return TimeOfDay(time) % kMicrosPerSecond; });
  add("weekday", [](Micros time) { return Weekday(time); });
  add("dayofweek", [](Micros time) { return (Weekday(time) + 1) % 7 + 1; });
  add("dayofyear", [](Micros time) { return DayOfYear(time); });
  add("weekofyear", [](Micros time) { return WeekOfYear(time, 3).week; });
  add("time_to_sec", [](Micros time) { return TimeOfDay(time) / kMicrosPerSecond; });
  add("to_days", [](Micros time) { return (time - kMinDateTime) / kMicrosPerDay; });
  registry.AddAlias("dayofmonth", "day");

  const Signature with_mode{{kDateTimeMicros, kBigInt}, kInt};
  registry.Add("week", with_mode,
               MakeKernel(kInt, [](Micros time, int64_t mode) -> int64_t { return WeekOfYear(time, mode).week; }));
  registry.Add("yearweek", with_mode, MakeKernel(kInt, [](Micros time, int64_t mode) -> int64_t {
                 const YearWeek week = WeekOfYear(time, mode | 2);
                 return week.year * 100 + week.week;
               }));
  for (const char* name : {"week", "yearweek"}) registry.AddDefault(name, 1, [] { return MakeInteger(0); });
}

void AddArithmetic(FunctionRegistry& registry) {
  registry.Add({"date_add", {3}, DateAddSignature, DateAddKernel});
  registry.AddExpansion("date_sub", {3}, [](const ExprList& arguments) {
    return MakeCall("date_add", {arguments[0], MakeCall("-", {arguments[1]}), arguments[2]});
  });
  for (const char* name : {"date_add", "date_sub"}) registry.AddDefault(name, 2, [] { return MakeString("day"); });
  registry.AddAlias("adddate", "date_add");
  registry.AddAlias("subdate", "date_sub");
  registry.AddExpansion("timestampadd", {3}, [](const ExprList& arguments) {
    return MakeCall("date_add", {arguments[2], arguments[1], arguments[0]});
  });
  registry.Add({"timestampdiff", {3}, Fixed({{kString, kDateTimeMicros}, kBigInt}), TimestampDiffKernel});
  registry.AddExpansion("date_diff", {3}, [](const ExprList& all) {
    return MakeCall("timestampdiff", {all[0], all[2], all[1]});
  });
  for (const std::string unit : {"second", "minute", "hour", "day", "week", "month", "year"}) {
    for (const std::string step : {"_add", "_sub", "_diff"}) {
      registry.AddExpansion(fmt::format("{}s{}", unit, step), {2}, [=](ExprList both) {
        both.insert(step == "_diff" ? both.begin() : both.end(), MakeString(unit));
        return MakeCall("date" + step, both);
      });
    }
  }
  registry.Add({"time_slice", {3}, Fixed({{kDateTimeMicros, kBigInt, kString}, kDateTime}), TimeSliceKernel});
  registry.Add("from_days", {{kBigInt}, kDate}, MakeKernel(kDate, [](int64_t days) {
                 const std::optional<Micros> time = IfInRange(kMinDateTime + Int128{days} * kMicrosPerDay);
                 return time ? std::optional(*time / kMicrosPerDay) : std::nullopt;
               }));
  registry.Add("datediff", {{kDate, kDate}, kInt}, MakeKernel(kInt, [](int64_t a, int64_t b) { return a - b; }));
  registry.Add({"date_trunc", {2}, DateTruncSignature, DateTruncKernel});
  registry.Add("last_day", {{kDate}, kDate}, MakeKernel(kDate, [](int64_t days) {
                 return StartOfNextPeriod(days * kMicrosPerDay, TimeUnit::kMonth) / kMicrosPerDay - 1;
               }));
  registry.Add("makedate", {{kInt, kInt}, kDate}, MakeKernel(kDate, [](int64_t year, int64_t day) {
                 std::optional<Micros> time = CivilTime{static_cast<int>(year)}.ToMicros();
                 time = time && day > 0 ? IfInRange(*time + Int128{day - 1} * kMicrosPerDay) : std::nullopt;
                 return time ? std::optional(*time / kMicrosPerDay) : std::nullopt;
               }));
}

}  // namespace

void AddDateFunctions(FunctionRegistry& registry) {
  AddParts(registry);
  AddArithmetic(registry);
  registry.AddExpansion("date", {1}, [](const ExprList& arguments) { return MakeCast(arguments[0], kDate); });
  registry.AddAlias("to_date", "date");
  registry.AddExpansion("timestamp", {1}, [](const ExprList& arguments) {
    return MakeCast(arguments[0], CommonType(TemporalType(*arguments[0]), kDateTime));
  });

  registry.Add({"convert_tz", {3}, ConvertTzSignature, ConvertTzKernel});
  registry.Add({"unix_timestamp", {2}, Fixed({{kDateTimeMicros, kString}, kBigInt}), UnixTimestampKernel});
  registry.Add({"from_unixtime", {2}, FromUnixTimeSignature, FromUnixTimeKernel});
  registry.AddExpansion("from_unixtime", {3}, [](const ExprList& arguments) {
    return MakeCall("date_format", {MakeCall("from_unixtime", {arguments[0], arguments[2]}), arguments[1]});
  });
  registry.Add({"from_iso8601", {2}, Fixed({{kString}, kDateTimeMicros}), FromIso8601Kernel});
  for (const char* name : {"unix_timestamp", "from_unixtime", "from_iso8601"}) registry.PassSessionZoneTo(name);
}

}  // namespace trawl
