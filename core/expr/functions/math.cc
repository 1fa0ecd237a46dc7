#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <optional>

#include "core/column/decimal.h"
#include "core/column/format.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

// Outside a function's domain the result is NULL; too large a result is an error.
std::optional<double> Checked(double result, std::string_view name) {
  if (std::isinf(result)) FailOutOfRange(kDouble, name);
  return std::isnan(result) ? std::nullopt : std::optional(result);
}

void AddUnary(FunctionRegistry& registry, const char* name, double (*function)(double)) {
  registry.Add(name, {{kDouble}, kDouble}, MakeKernel(kDouble, [=](double x) { return Checked(function(x), name); }));
}

void AddBinary(FunctionRegistry& registry, const char* name, double (*function)(double, double)) {
  registry.Add(name, {{kDouble, kDouble}, kDouble},
               MakeKernel(kDouble, [=](double x, double y) { return Checked(function(x, y), name); }));
}

double IfPositive(double x) { return x > 0 ? x : std::numeric_limits<double>::quiet_NaN(); }

Type WorkingType(const Expr& operand) {
  const Type type = NumericType(operand);
  if (type.is_floating()) return kDouble;
  return type.is_integer() && type != kLargeInt ? kBigInt : type;
}

int ClampDigits(int64_t digits) { return static_cast<int>(std::clamp<int64_t>(digits, -400, 400)); }

Signature RoundedSignature(Arguments arguments) {
  const Type type = WorkingType(*arguments[0]);
  if (!type.is_decimal()) return {{type, kBigInt}, type};
  const ExprPtr digits = MakeCast(arguments[1], kBigInt);
  const bool is_known = digits->is_literal() && !digits->is_null();
  const int scale = is_known ? std::clamp<int>(ClampDigits(digits->value.int64()), 0, type.scale) : type.scale;
  const Type result = DecimalType(type.integer_digits() + 1, scale);
  return {{type, kBigInt}, result};
}

// Rounds the decimal that the double prints as, so that round(2.675e0, 2) is 2.68 and truncate(0.29e0, 2) is 0.29.
double RoundFloating(double value, int digits, Rounding rounding) {
  if (digits == 0) {
    if (rounding == Rounding::kHalfAwayFromZero) return std::round(value) + 0.0;
    if (rounding == Rounding::kTowardZero) return std::trunc(value) + 0.0;
    return (rounding == Rounding::kFloor ? std::floor(value) : std::ceil(value)) + 0.0;
  }
  // Far from a tie, the error of scaling cannot change the way it goes.
  const double factor =
      digits > 0 && digits <= 15 ? static_cast<double>(static_cast<int64_t>(PowerOfTen(digits))) : HUGE_VAL;
  const double halves = value * factor * 2;
  if (std::abs(halves) < 1e12 && std::abs(halves - std::rint(halves)) > 1e-3)
    return RoundFloating(halves / 2, 0, rounding) / factor;
  std::string text;
  AppendFloating(value, kDouble, text);
  const std::optional<Int128> kept = ParseDecimal(text, digits, rounding);
  if (!kept) return value;  // it has no digit that far down
  if (digits > 0 && digits <= kMaxDecimalDigits) return DecimalToDouble(*kept, digits);
  const std::optional<double> rounded = ParseFloating<double>(fmt::format("{}e{}", *kept, -digits));
  if (!rounded) FailOutOfRange(kDouble, "round");
  return *rounded;
}

std::optional<Int128> RoundExact(Int128 value, Type from, Type to, int digits, Rounding rounding) {
  digits = std::min<int>(digits, to.scale);
  if (from.scale - digits > kMaxDecimalDigits) return 0;
  return Rescale(Rescale(value, from.scale, digits, rounding).value(), digits, to.scale);
}

void AddRounding(FunctionRegistry& registry, const std::string& name, Rounding rounding) {
  const auto make_kernel = [name, rounding](Arguments arguments, Type to) {
    if (to == kDouble) {
      return MakeKernel(to, [=](double x, int64_t digits) { return RoundFloating(x, ClampDigits(digits), rounding); });
    }
    const Type from = arguments[0]->type;
    return WithExact(from, [&]<typename From> {
      return WithExact(to, [&]<typename To> {
        return MakeKernel(to, [=](From value, int64_t digits) {
          const std::optional<Int128> rounded = RoundExact(value, from, to, ClampDigits(digits), rounding);
          if (!rounded || *rounded < to.min_value() || *rounded > to.max_value()) FailOutOfRange(to, name);
          return static_cast<To>(*rounded);
        });
      });
    });
  };
  registry.Add({name, {2}, RoundedSignature, make_kernel});
  registry.AddDefault(name, 1, [] { return MakeInteger(0); });
}

Signature SameType(Arguments arguments) {
  const Type type = arguments[0]->type == kFloat ? kFloat : WorkingType(*arguments[0]);
  return {{type}, type};
}

Kernel AbsKernel(Arguments, Type type) {
  if (type.is_floating()) return MakeKernel(type, [](double x) { return std::abs(x); });
  return WithExact(type, [type]<typename T> {
    return MakeKernel(type, [type](T x) {
      if (x == std::numeric_limits<T>::min()) FailOutOfRange(type, "abs");
      return x < 0 ? -x : x;
    });
  });
}

}  // namespace

void AddMathFunctions(FunctionRegistry& registry) {
  registry.Add({"abs", {1}, SameType, AbsKernel});
  registry.Add("sign", {{kDouble}, kInt}, MakeKernel(kInt, [](double x) -> int64_t { return (x > 0) - (x < 0); }));
  AddRounding(registry, "round", Rounding::kHalfAwayFromZero);
  AddRounding(registry, "truncate", Rounding::kTowardZero);
  AddRounding(registry, "floor", Rounding::kFloor);
  AddRounding(registry, "ceil", Rounding::kCeiling);
  registry.AddAlias("ceiling", "ceil");

  AddUnary(registry, "sqrt", [](double x) { return std::sqrt(x); });
  AddUnary(registry, "exp", [](double x) { return std::exp(x); });
  AddUnary(registry, "ln", [](double x) { return std::log(IfPositive(x)); });
  AddUnary(registry, "log2", [](double x) { return std::log2(IfPositive(x)); });
  AddUnary(registry, "log10", [](double x) { return std::log10(IfPositive(x)); });
  AddUnary(registry, "sin", [](double x) { return std::sin(x); });
  AddUnary(registry, "cos", [](double x) { return std::cos(x); });
  AddUnary(registry, "tan", [](double x) { return std::tan(x); });
  AddUnary(registry, "asin", [](double x) { return std::asin(x); });
  AddUnary(registry, "acos", [](double x) { return std::acos(x); });
  AddUnary(registry, "atan", [](double x) { return std::atan(x); });
  AddUnary(registry, "cot", [](double x) { return 1 / std::tan(x); });
  AddUnary(registry, "sinh", [](double x) { return std::sinh(x); });
  AddUnary(registry, "cosh", [](double x) { return std::cosh(x); });
  AddUnary(registry, "tanh", [](double x) { return std::tanh(x); });
  AddUnary(registry, "cbrt", [](double x) { return std::cbrt(x); });
  AddUnary(registry, "degrees", [](double x) { return x * (180 / std::numbers::pi); });
  AddUnary(registry, "radians", [](double x) { return x * (std::numbers::pi / 180); });
  AddBinary(registry, "atan2", [](double y, double x) { return std::atan2(y, x); });
  AddBinary(registry, "pow", [](double x, double y) { return std::pow(x, y); });
  registry.AddAlias("power", "pow");
  registry.AddExpansion("atan", {2}, [](const ExprList& both) { return MakeCall("atan2", both); });
  registry.Add("bit_count", {{kBigInt}, kInt},
               MakeKernel(kInt, [](int64_t bits) -> int64_t { return std::popcount(static_cast<uint64_t>(bits)); }));
  registry.AddAlias("log", "ln");
  AddBinary(registry, "log",
            [](double base, double x) { return std::log(IfPositive(x)) / std::log(IfPositive(base == 1 ? 0 : base)); });
  registry.AddExpansion("pi", {0},
                        [](const ExprList&) { return MakeLiteral(kDouble, Value::Double(std::numbers::pi)); });
}

}  // namespace trawl
