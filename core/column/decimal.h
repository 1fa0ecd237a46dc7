#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/column/type.h"

namespace trawl {

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, kMaxDecimalDigits + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

inline Int128 PowerOfTen(int exponent) { return kPowersOfTen[static_cast<size_t>(exponent)]; }
inline UInt128 Magnitude(Int128 value) { return value < 0 ? -static_cast<UInt128>(value) : value; }

enum class Rounding : uint8_t { kHalfAwayFromZero, kTowardZero, kFloor, kCeiling };

// `divisor` is positive.
template <typename T>
T DivideRounding(T dividend, T divisor, Rounding rounding) {
  const T quotient = dividend / divisor;
  const T remainder = dividend - quotient * divisor;
  switch (rounding) {
    case Rounding::kHalfAwayFromZero:
      return quotient + (remainder >= divisor - divisor / 2) - (-remainder >= divisor - divisor / 2);
    case Rounding::kFloor:
      return quotient - (remainder < 0);
    case Rounding::kCeiling:
      return quotient + (remainder > 0);
    case Rounding::kTowardZero:
      break;
  }
  return quotient;
}

inline int64_t FloorDivide(int64_t dividend, int64_t divisor) {
  return DivideRounding(dividend, divisor, Rounding::kFloor);
}

// The same number with `to` digits after the point; nothing on overflow.
std::optional<Int128> Rescale(Int128 value, int from, int to, Rounding rounding = Rounding::kHalfAwayFromZero);

// dividend * 10^shift / divisor, without losing digits in between; nothing on overflow. `divisor` is not zero.
std::optional<Int128> DivideShifted(Int128 dividend, Int128 divisor, int shift, Rounding rounding);

// Whether the text is digits with an optional sign, point and exponent.
bool IsNumberText(std::string_view text);

// The unscaled value of number text; nothing if it is not such text, or overflows.
std::optional<Int128> ParseDecimal(std::string_view text, int scale, Rounding rounding = Rounding::kHalfAwayFromZero);

// Nothing unless all of the text is a finite number. `Floating` is float or double.
template <typename Floating>
std::optional<double> ParseFloating(std::string_view text);

double DecimalToDouble(Int128 value, int scale);
void AppendDecimal(Int128 value, int scale, std::string& out);

}  // namespace trawl
