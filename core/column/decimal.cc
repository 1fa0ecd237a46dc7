#include "core/column/decimal.h"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/text.h"

namespace trawl {
namespace {

struct NumberText {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t exponent = 0;
};

bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

std::string_view TakeDigits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, IsDigit));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<NumberText> SplitNumber(std::string_view text) {
  NumberText number;
  number.negative = TakeSign(text);
  number.whole = TakeDigits(text);
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    number.fraction = TakeDigits(text);
  }
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (text.starts_with('e') || text.starts_with('E')) {
    text.remove_prefix(1);
    const bool negative = TakeSign(text);
    const std::string_view digits = TakeDigits(text);
    if (digits.empty()) return std::nullopt;
    number.exponent = (negative ? -1 : 1) * int64_t{ParseInteger<int32_t>(digits).value_or(INT32_MAX)};
  }
  return text.empty() ? std::optional(number) : std::nullopt;
}

// Applies the sign to a magnitude from which a fraction was cut.
std::optional<Int128> Rounded(UInt128 magnitude, bool negative, bool cut_half, bool cut_any, Rounding rounding) {
  const bool away = rounding == Rounding::kHalfAwayFromZero
                        ? cut_half
                        : cut_any && rounding == (negative ? Rounding::kFloor : Rounding::kCeiling);
  const UInt128 limit = static_cast<UInt128>(std::numeric_limits<Int128>::max()) + (negative ? 1 : 0);
  if (magnitude > limit - (away ? 1 : 0)) return std::nullopt;
  magnitude += away ? 1 : 0;
  return static_cast<Int128>(negative ? -magnitude : magnitude);
}

bool PushDigit(UInt128& magnitude, unsigned digit) {
  return !__builtin_mul_overflow(magnitude, 10U, &magnitude) && !__builtin_add_overflow(magnitude, digit, &magnitude);
}

}  // namespace

std::optional<Int128> Rescale(Int128 value, int from, int to, Rounding rounding) {
  if (to < from) return DivideRounding(value, PowerOfTen(from - to), rounding);
  if (__builtin_mul_overflow(value, PowerOfTen(to - from), &value)) return std::nullopt;
  return value;
}

std::optional<Int128> DivideShifted(Int128 dividend, Int128 divisor, int shift, Rounding rounding) {
  const UInt128 by = Magnitude(divisor);
  UInt128 shifted = 0;
  if (shift <= kMaxDecimalDigits &&
      !__builtin_mul_overflow(Magnitude(dividend), static_cast<UInt128>(PowerOfTen(shift)), &shifted)) {
    shift = 0;
  } else {
    shifted = Magnitude(dividend);
  }
  UInt128 quotient = shifted / by;
  UInt128 remainder = shifted % by;
  for (; shift > 0; --shift) {  // long division; ten times the remainder may not fit, so it is added up
    unsigned digit = 0;
    const UInt128 step = std::exchange(remainder, 0);
    for (int i = 0; i < 10; ++i) {
      remainder += step;
      if (remainder >= by) {
        remainder -= by;
        ++digit;
      }
    }
    if (!PushDigit(quotient, digit)) return std::nullopt;
  }
  return Rounded(quotient, (dividend < 0) != (divisor < 0), remainder >= by - by / 2, remainder > 0, rounding);
}

bool IsNumberText(std::string_view text) { return SplitNumber(text).has_value(); }

std::optional<Int128> ParseDecimal(std::string_view text, int scale, Rounding rounding) {
  if (const std::optional<int64_t> integer = scale == 0 ? ParseInteger<int64_t>(text) : std::nullopt) return *integer;
  const std::optional<NumberText> number = SplitNumber(text);
  if (!number) return std::nullopt;
  int64_t wanted = std::ssize(number->whole) + number->exponent + scale;  // digits still to take
  UInt128 magnitude = 0;
  bool cut_half = false;
  bool cut_any = false;
  for (const std::string_view part : {number->whole, number->fraction}) {
    for (const char c : part) {
      if (wanted > 0 && !PushDigit(magnitude, c - '0')) return std::nullopt;
      cut_half |= wanted == 0 && c >= '5';
      cut_any |= wanted <= 0 && c != '0';
      --wanted;
    }
  }
  for (; wanted > 0 && magnitude != 0; --wanted) {
    if (!PushDigit(magnitude, 0)) return std::nullopt;
  }
  return Rounded(magnitude, number->negative, cut_half, cut_any, rounding);
}

template <typename Floating>
std::optional<double> ParseFloating(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Floating value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

template std::optional<double> ParseFloating<float>(std::string_view);
template std::optional<double> ParseFloating<double>(std::string_view);

double DecimalToDouble(Int128 value, int scale) {
  constexpr int kExactPowers = 22;
  if (Magnitude(value) < (UInt128{1} << 53) && scale <= kExactPowers) {
    return static_cast<double>(static_cast<int64_t>(value)) / static_cast<double>(PowerOfTen(scale));
  }
  if (scale == 0) return static_cast<double>(value);
  std::string text;  // two roundings could miss the nearest double
  AppendDecimal(value, scale, text);
  return ParseFloating<double>(text).value();
}

void AppendDecimal(Int128 value, int scale, std::string& out) {
  std::array<char, kMaxDecimalDigits + 2> buffer;
  const UInt128 magnitude = Magnitude(value);
  char* end = magnitude <= UINT64_MAX
                  ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), static_cast<uint64_t>(magnitude))
                  : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), magnitude);
  const std::string_view digits(buffer.data(), end);
  if (value < 0) out += '-';
  const auto fraction = static_cast<size_t>(scale);
  const size_t whole = digits.size() - std::min(fraction, digits.size());
  out += whole > 0 ? digits.substr(0, whole) : "0";
  if (fraction == 0) return;
  out += '.';
  out.append(fraction - (digits.size() - whole), '0').append(digits.substr(whole));
}

}  // namespace trawl
