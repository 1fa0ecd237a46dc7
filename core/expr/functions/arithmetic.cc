#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/error.h"
#include "core/column/decimal.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

// Integers work as BIGINT or LARGEINT, and anything with a floating side as DOUBLE. `for_decimals` does the rest.
template <typename ForDecimals>
std::function<Signature(Arguments)> Promoting(ForDecimals for_decimals) {
  return [for_decimals](Arguments arguments) -> Signature {
    const Type a = NumericType(*arguments[0]);
    const Type b = NumericType(*arguments[1]);
    if (a.is_floating() || b.is_floating()) return {{kDouble}, kDouble};
    if (a.is_decimal() || b.is_decimal()) return for_decimals(a, b);
    const Type type = a == kLargeInt || b == kLargeInt ? kLargeInt : kBigInt;
    return {{type}, type};
  };
}

Signature AlignedDecimals(Type a, Type b) {
  const Type type = DecimalType(std::max(a.integer_digits(), b.integer_digits()) + 1, std::max(a.scale, b.scale));
  return {{type}, type};
}

// Each operand keeps its scale, and is held as wide as the result.
Signature UnalignedDecimals(Type a, Type b, Type result) {
  return {{Type::Decimal(result.precision, a.scale), Type::Decimal(result.precision, b.scale)}, result};
}

Signature DecimalProduct(Type a, Type b) {
  if (a.scale + b.scale > kMaxDecimalDigits) {
    Fail(ErrorCode::kOutOfRange, "A product of {} and {} has more than {} digits after the point; round an operand",
         a.ToString(), b.ToString(), kMaxDecimalDigits);
  }
  const Type result = DecimalType(a.integer_digits() + b.integer_digits(), a.scale + b.scale);
  const auto narrow = [](Type type) { return DecimalType(type.integer_digits(), type.scale); };
  const bool widens = result.physical() == Physical::kInt128 && narrow(a).physical() == Physical::kInt64 &&
                      narrow(b).physical() == Physical::kInt64;
  return widens ? Signature{{narrow(a), narrow(b)}, result} : UnalignedDecimals(a, b, result);
}

Signature Quotient(Arguments arguments) {
  const Type a = NumericType(*arguments[0]);
  const Type b = NumericType(*arguments[1]);
  if (a.is_floating() || b.is_floating() || (a.is_integer() && b.is_integer())) return {{kDouble}, kDouble};
  const int scale = std::max<int>(a.scale, std::min(a.scale + 6, 12));  // StarRocks' rule
  return UnalignedDecimals(a, b, Type::Decimal(kMaxDecimalDigits, scale));
}

double CheckFinite(double value, std::string_view name) {
  if (!std::isfinite(value)) FailOutOfRange(kDouble, name);
  return value;
}

// `overflows(a, b, &result)` is one of the compiler's checked operations.
template <typename Plain, typename Overflows>
auto Checked(std::string_view name, Overflows overflows) {
  return [=](Arguments arguments, Type type) {
    if (type == kDouble)
      return MakeKernel(type, [name](double a, double b) { return CheckFinite(Plain()(a, b), name); });
    if (arguments[0]->type.physical() != type.physical())
      return MakeKernel(type, [](int64_t a, int64_t b) { return Plain()(Int128{a}, Int128{b}); });
    return WithExact(type, [&]<typename T> {
      // A DECIMAL is given room for every result, as far as its digits reach.
      if (type.is_decimal() && type.precision < kMaxDecimalDigits)
        return MakeKernel(type, [](T a, T b) { return Plain()(a, b); });
      return MakeKernel(type, [=, min = T(type.min_value()), max = T(type.max_value())](T a, T b) {
        T result = 0;
        if (overflows(a, b, &result) || result < min || result > max) FailOutOfRange(type, name);
        return result;
      });
    });
  };
}

Kernel DivideKernel(Arguments arguments, Type type) {
  if (type == kDouble) {
    return MakeKernel(
        type, [](double a, double b) { return b == 0 ? std::nullopt : std::optional(CheckFinite(a / b, "/")); });
  }
  const int shift = type.scale + arguments[1]->type.scale - arguments[0]->type.scale;
  return MakeKernel(type, [type, shift](Int128 a, Int128 b) -> std::optional<Int128> {
    if (b == 0) return std::nullopt;
    const std::optional<Int128> quotient = DivideShifted(a, b, shift, Rounding::kHalfAwayFromZero);
    if (!quotient || *quotient < type.min_value() || *quotient > type.max_value()) FailOutOfRange(type, "/");
    return quotient;
  });
}

Signature IntegerQuotient(Arguments arguments) {
  Signature signature = Promoting(AlignedDecimals)(arguments);
  signature.result = signature.result.physical() == Physical::kInt128 ? kLargeInt : kBigInt;
  return signature;
}

Kernel IntegerDivideKernel(Arguments arguments, Type type) {
  if (arguments[0]->type == kDouble) {
    return MakeKernel(type, [type](double a, double b) -> std::optional<int64_t> {
      if (b == 0) return std::nullopt;
      if (std::abs(a / b) >= 0x1p63) FailOutOfRange(type, "DIV");
      return static_cast<int64_t>(a / b);
    });
  }
  return WithExact(type, [type]<typename T> {
    return MakeKernel(type, [type](T a, T b) -> std::optional<T> {
      if (b == -1 && a == std::numeric_limits<T>::min()) FailOutOfRange(type, "DIV");
      return b == 0 ? std::nullopt : std::optional(a / b);
    });
  });
}

Kernel RemainderKernel(Arguments arguments, Type type) {
  if (type == kDouble) {
    return MakeKernel(type, [](double a, double b) { return b == 0 ? std::nullopt : std::optional(std::fmod(a, b)); });
  }
  const Int128 constant = arguments[1]->is_literal() && !arguments[1]->is_null() ? arguments[1]->value.integer() : 0;
  if (type.physical() == Physical::kInt64 && constant > 0 && constant <= UINT32_MAX) {
    // Within 32 bits, two multiplications do for the division: the first leaves the quotient's fraction.
    const auto divisor = static_cast<int64_t>(constant);
    return MakeKernel(type, [divisor, inverse = UINT64_MAX / divisor + 1](int64_t a) {
      if (static_cast<uint64_t>(a) > UINT32_MAX) return a % divisor;
      return static_cast<int64_t>((Int128{inverse * static_cast<uint64_t>(a)} * divisor) >> 64);
    });
  }
  return WithExact(type, [type]<typename T> {
    return MakeKernel(type, [](T a, T b) { return b == 0 ? std::nullopt : std::optional<T>(b == -1 ? 0 : a % b); });
  });
}

template <typename Operation>
void AddBitwise(FunctionRegistry& registry, const std::string& name, Operation operation) {
  registry.Add(name, {{kBigInt, kBigInt}, kBigInt},
               MakeKernel(kBigInt, [operation](int64_t a, int64_t b) -> int64_t { return operation(a, b); }));
}

}  // namespace

void AddArithmeticFunctions(FunctionRegistry& registry) {
  const auto add = [](auto a, auto b, auto* result) { return __builtin_add_overflow(a, b, result); };
  const auto subtract = [](auto a, auto b, auto* result) { return __builtin_sub_overflow(a, b, result); };
  const auto multiply = [](auto a, auto b, auto* result) { return __builtin_mul_overflow(a, b, result); };
  registry.Add({"+", {2}, Promoting(AlignedDecimals), Checked<std::plus<>>("+", add)});
  registry.Add({"-", {2}, Promoting(AlignedDecimals), Checked<std::minus<>>("-", subtract)});
  registry.Add({"*", {2}, Promoting(DecimalProduct), Checked<std::multiplies<>>("*", multiply)});
  registry.Add({"/", {2}, Quotient, DivideKernel});
  registry.Add({"div", {2}, IntegerQuotient, IntegerDivideKernel});
  registry.Add({"%", {2}, Promoting(AlignedDecimals), RemainderKernel});
  registry.AddAlias("mod", "%");
  registry.AddExpansion("-", {1}, [](const ExprList& operand) {
    const Type type = NumericType(*operand[0]);
    const ExprPtr negated = MakeCall("-", {MakeLiteral(kTinyInt, Value::Integer(0)), operand[0]});
    return type.is_integer() ? negated : MakeCast(negated, type);
  });

  AddBitwise(registry, "&", std::bit_and<>());
  AddBitwise(registry, "|", std::bit_or<>());
  AddBitwise(registry, "^", std::bit_xor<>());
  AddBitwise(registry, "<<", [](uint64_t a, uint64_t b) { return static_cast<int64_t>(b < 64 ? a << b : 0); });
  AddBitwise(registry, ">>", [](uint64_t a, uint64_t b) { return static_cast<int64_t>(b < 64 ? a >> b : 0); });
  registry.Add("~", {{kBigInt}, kBigInt}, MakeKernel(kBigInt, [](int64_t value) { return ~value; }));
}

}  // namespace trawl
