#include "core/expr/cast.h"

#include <cmath>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/column/format.h"
#include "core/expr/function.h"
#include "core/expr/json_text.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

Kernel Chain(Type from, Type via, Type to) {
  return [first = CastKernel(from, via), second = CastKernel(via, to)](std::span<const Column> arguments, size_t rows) {
    const Column between = first(arguments, rows);
    return second({&between, 1}, rows);
  };
}

// Checks a value against an exact type.
template <typename To>
class ExactRange {
 public:
  explicit ExactRange(Type type) : type_(type), min_(type.min_value()), max_(type.max_value()) {}

  To operator()(std::optional<Int128> value) const {
    if (!value || *value < min_ || *value > max_) FailOutOfRange(type_, "cast");
    return static_cast<To>(*value);
  }

 private:
  Type type_;
  Int128 min_;
  Int128 max_;
};

Kernel FormatKernel(Type to, void (*append)(const Column&, size_t, std::string&)) {
  return [to, append](std::span<const Column> arguments, size_t rows) {
    ColumnBuilder result(to);
    std::string text;
    for (size_t row = 0; row < rows; ++row) {
      if (arguments[0].IsNull(row)) {
        result.AppendNull();
        continue;
      }
      text.clear();
      append(arguments[0], row, text);
      result.AppendString(text);
    }
    return result.Finish();
  };
}

Kernel ToBoolean(Type from) {
  if (from.is_string()) {
    return MakeKernel(kBoolean, [](std::string_view text) -> std::optional<bool> {
      text = Trim(text);
      if (EqualsIgnoringCase(text, "true")) return true;
      if (EqualsIgnoringCase(text, "false")) return false;
      const std::optional<double> number = ParseFloating<double>(text);
      return number ? std::optional(*number != 0) : std::nullopt;
    });
  }
  if (from.is_floating()) return MakeKernel(kBoolean, [](double value) { return value != 0; });
  return WithExact(from, []<typename From> { return MakeKernel(kBoolean, [](From value) { return value != 0; }); });
}

template <typename To>
Kernel ToExact(Type from, Type to) {
  const ExactRange<To> fit(to);
  if (from.is_string()) {
    // As in MySQL, text loses its fraction on the way to an integer, where a number is rounded.
    const Rounding rounding = to.is_integer() ? Rounding::kTowardZero : Rounding::kHalfAwayFromZero;
    return MakeKernel(to, [=](std::string_view text) -> std::optional<To> {
      const std::optional<Int128> value = ParseDecimal(Trim(text), to.scale, rounding);
      return value || IsNumberText(Trim(text)) ? std::optional(fit(value)) : std::nullopt;
    });
  }
  if (from.is_floating()) {
    return MakeKernel(to, [=](double value) {
      if (to.scale == 0 && std::abs(value) < 0x1p126) return fit(static_cast<Int128>(std::round(value)));
      std::string text;  // 0.1 means the decimal that prints so, and not its binary neighbour
      AppendFloating(value, from, text);
      return fit(ParseDecimal(text, to.scale));
    });
  }
  return WithExact(from, [&]<typename From> {
    // No integer type holds every number of as many digits as its greatest has.
    const int spare_digits = to.integer_digits() - from.integer_digits();
    if (to.scale >= from.scale && spare_digits >= (to.is_integer() && from.is_decimal() ? 1 : 0)) {
      if (to.scale == from.scale) return MakeKernel(to, [](From value) { return static_cast<To>(value); });
      return MakeKernel(to, [factor = static_cast<To>(PowerOfTen(to.scale - from.scale))](From value) {
        return static_cast<To>(value) * factor;
      });
    }
    return MakeKernel(to, [=](From value) { return fit(Rescale(value, from.scale, to.scale)); });
  });
}

Kernel ToFloating(Type from, Type to) {
  const auto fit = [to](double value) {
    if (to == kDouble) return value;
    if (!std::isfinite(static_cast<float>(value))) FailOutOfRange(to, "cast");
    return double{static_cast<float>(value)};
  };
  if (from.is_string()) {
    return MakeKernel(to, [=](std::string_view text) -> std::optional<double> {
      text = Trim(text);
      const std::optional<double> value = to == kFloat ? ParseFloating<float>(text) : ParseFloating<double>(text);
      if (!value && IsNumberText(text)) FailOutOfRange(to, "cast");
      return value;
    });
  }
  if (from.is_floating()) return MakeKernel(to, fit);
  return WithExact(from, [&]<typename From> {
    if (from.scale == 0) return MakeKernel(to, [=](From value) { return fit(static_cast<double>(value)); });
    return MakeKernel(to, [=](From value) { return fit(DecimalToDouble(value, from.scale)); });
  });
}

Kernel ToTemporal(Type from, Type to) {
  const auto fit = [to](int64_t micros) {
    return to == kDate ? FloorDivide(micros, kMicrosPerDay) : TruncateFraction(micros, to.scale);
  };
  if (from == kDate) return MakeKernel(to, [](int64_t days) { return days * kMicrosPerDay; });
  if (from.is_temporal() && to != kDate && to.scale >= from.scale) {
    return MakeKernel(to, [](int64_t micros) { return micros; });
  }
  if (from.is_temporal() && to == kDate)
    return MakeKernel(to, [](int64_t micros) {
      return static_cast<int64_t>(static_cast<uint64_t>(micros - kMinDateTime) / kMicrosPerDay) +
             kMinDateTime / kMicrosPerDay;
    });
  if (from.is_temporal()) return MakeKernel(to, fit);
  if (!from.is_string()) return Chain(from, kString, to);
  return MakeKernel(to, [fit](std::string_view text) -> std::optional<int64_t> {
    const std::optional<ParsedDateTime> parsed = ParseDateTime(Trim(text));
    // A kernel knows no session, so an offset has no zone to lead to. The binder moves literals that have one.
    if (parsed && parsed->utc_offset) {
      Fail(ErrorCode::kBadValue, "'{}' has a time zone offset; read such text with from_iso8601()", Abbreviate(text));
    }
    return parsed ? std::optional(fit(parsed->micros)) : std::nullopt;
  });
}

// 2024-03-01 10:00:05 is 20240301100005, as in MySQL.
Kernel TemporalToBigInt(Type from) {
  return MakeKernel(kBigInt, [from](int64_t value) {
    const CivilTime time = CivilTime::FromMicros(from == kDate ? value * kMicrosPerDay : value);
    const int64_t date = time.year * 10'000 + time.month * 100 + time.day;
    return from == kDate ? date : date * 1'000'000 + (time.hour * 10'000 + time.minute * 100 + time.second);
  });
}

// As a number, true is 1 and false is 0. A column with no such word, no null and no string in it is its own text.
Kernel FromJson(Type to) {
  const Kernel to_text = MakeKernel(kString, [is_number = to.is_numeric()](std::string_view json) {
    return UnquoteJson(is_number && json == "true" ? "1" : is_number && json == "false" ? "0" : json);
  });
  return [to_text, from_text = CastKernel(kString, to)](std::span<const Column> arguments, size_t rows) {
    const ColumnView<StringRef> view = arguments[0].view<StringRef>();
    for (size_t row = 0; row < rows; ++row) {
      if (view[row].view().substr(0, 1).find_first_of("\"ntf") == std::string_view::npos) continue;
      const Column text = to_text(arguments, rows);
      return from_text({&text, 1}, rows);
    }
    return from_text(arguments, rows);
  };
}

Kernel ToArray(Type from, Type to) {
  if (from.is_string()) return Chain(from, kJson, to);
  return [from, to](std::span<const Column> arguments, size_t) {
    ArrayElements arrays = SplitArrays(arguments[0], from.element());
    if (from.element() != to.element()) {
      arrays.elements = CastKernel(from.element(), to.element())({&arrays.elements, 1}, arrays.elements.size());
    }
    return JoinArrays(arrays);
  };
}

}  // namespace

Kernel CastKernel(Type from, Type to) {
  if (from.is_null()) return NullKernel(to);
  if (to.is_array() ? from.physical() != Physical::kString : from.is_array() && to.physical() != Physical::kString) {
    Fail(ErrorCode::kBadArguments, "Cannot use {} as {}", from.ToString(), to.ToString());
  }
  if (to.is_array()) return ToArray(from, to);
  if (to == kJson)
    return from.is_string() ? MakeKernel(to, [](std::string_view text) { return CompactJson(text); })
                            : FormatKernel(to, AppendJson);
  if (from == kJson) {
    if (!to.is_string()) return FromJson(to);
    return MakeKernel(to, [](std::string_view json) { return UnquoteJson(json); });
  }
  if (to.is_string()) return FormatKernel(to, AppendText);
  if (from == kBoolean) {
    return to == kBigInt ? MakeKernel(to, [](bool value) { return int64_t{value}; }) : Chain(from, kBigInt, to);
  }
  if (to.is_temporal()) return ToTemporal(from, to);
  if (from.is_temporal()) return to == kBigInt ? TemporalToBigInt(from) : Chain(from, kBigInt, to);
  if (to == kBoolean) return ToBoolean(from);
  if (to.is_floating()) return ToFloating(from, to);
  return WithExact(to, [&]<typename To> { return ToExact<To>(from, to); });
}

}  // namespace trawl
