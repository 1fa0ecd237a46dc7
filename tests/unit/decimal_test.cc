#include "core/column/decimal.h"

#include <boost/multiprecision/cpp_int.hpp>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <optional>

namespace trawl {
namespace {

using Wide = boost::multiprecision::int512_t;

// Of any size up to 127 bits.
Int128 AnyNumber() {
  const auto bits = [] { return *rc::gen::resize(100, rc::gen::arbitrary<uint64_t>()); };
  return static_cast<Int128>(UInt128{bits()} << 64 | bits()) >> *rc::gen::resize(100, rc::gen::inRange(1, 127));
}

int AnyScale() { return *rc::gen::resize(100, rc::gen::inRange(0, kMaxDecimalDigits + 1)); }

RC_GTEST_PROP(Decimal, TextReadsBack, ()) {
  const Int128 value = AnyNumber();
  const int scale = AnyScale();
  std::string text;
  AppendDecimal(value, scale, text);
  RC_ASSERT((ParseDecimal(text, scale) == value));
}

RC_GTEST_PROP(Decimal, ParsingRoundsAsRescalingDoes, ()) {
  const Int128 value = AnyNumber();
  const int from = AnyScale();
  const int to = AnyScale();
  const auto rounding = static_cast<Rounding>(*rc::gen::resize(100, rc::gen::inRange(0, 4)));
  std::string text;
  AppendDecimal(value, from, text);
  RC_ASSERT((ParseDecimal(text, to, rounding) == Rescale(value, from, to, rounding)));
}

RC_GTEST_PROP(Decimal, DivisionLosesNoDigit, ()) {
  const Int128 dividend = AnyNumber();
  const Int128 divisor = AnyNumber();
  const int shift = AnyScale() + 6;
  RC_PRE((divisor != 0));
  const Wide tenths = Wide(dividend) * pow(Wide(10), shift + 1) / Wide(divisor);
  const Wide exact = (tenths + (tenths < 0 ? -5 : 5)) / 10;
  const std::optional<Int128> quotient = DivideShifted(dividend, divisor, shift, Rounding::kHalfAwayFromZero);
  RC_ASSERT((quotient ? Wide(*quotient) == exact : abs(exact) > Wide(std::numeric_limits<Int128>::max())));
}

TEST(Decimal, RefusesWhatIsNoNumber) {
  for (const char* text : {"", "-", ".", "1e", "1.2.3", "0x10", " 1", "1e999999999999"})
    EXPECT_FALSE(ParseDecimal(text, 2)) << text;
  EXPECT_TRUE(ParseDecimal("1e-999999999999", 2) == 0);
}

}  // namespace
}  // namespace trawl
