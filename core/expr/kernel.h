#pragma once

#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "core/expr/expr.h"

namespace trawl {
namespace kernel_internal {

// A scalar function takes and returns plain C++ types; these map them to what columns hold.
template <typename T>
struct Held {
  using Type = T;
};
template <>
struct Held<bool> {
  using Type = uint8_t;
};
template <>
struct Held<std::string_view> {
  using Type = StringRef;
};
template <>
struct Held<std::string> {
  using Type = StringRef;
};
template <typename T>
struct Held<std::optional<T>> : Held<T> {};
template <typename T>
using HeldType = typename Held<std::remove_cvref_t<T>>::Type;

template <typename Parameter, typename T>
decltype(auto) Load(const T& held) {
  if constexpr (std::is_same_v<Parameter, std::string_view>) {
    return held.view();
  } else {
    return held;
  }
}

template <typename Result, typename T>
void Store(const Result& value, ColumnBuilder& builder, T* slots, size_t row) {
  if constexpr (requires { value.has_value(); }) {
    value ? Store(*value, builder, slots, row) : builder.SetNull(row);
  } else if constexpr (std::is_same_v<T, StringRef>) {
    slots[row] = builder.Keep(value);
  } else {
    slots[row] = value;
  }
}

// Loops without indirection for the common shapes of a binary operator, which the compiler can vectorize.
template <typename Function, typename Result, typename A, typename B>
bool RunDense(const Function& function, std::span<const Column> arguments, size_t rows, Result* __restrict slots,
              const ColumnView<A>& a, const ColumnView<B>& b) {
  if (!arguments[0].is_flat() || arguments[1].positions()) return false;
  const A* left = a.values;
  const B* right = b.values;
  if (arguments[1].is_constant()) {
    const B constant = *right;
    for (size_t row = 0; row < rows; ++row) slots[row] = function(left[row], constant);
  } else {
    for (size_t row = 0; row < rows; ++row) slots[row] = function(left[row], right[row]);
  }
  return true;
}

template <typename Function, typename Result, typename... Parameters, size_t... kIndex>
Column Run(const Function& function, Result (Function::*)(Parameters...) const, std::index_sequence<kIndex...>,
           Type type, std::span<const Column> arguments, size_t rows) {
  ColumnBuilder builder(type);
  auto* slots = builder.Resize<HeldType<Result>>(rows);
  const std::tuple views{arguments[kIndex].template view<HeldType<Parameters>>()...};
  const bool may_have_nulls = (arguments[kIndex].may_have_nulls() || ...);
  if constexpr (sizeof...(Parameters) == 2 && std::is_arithmetic_v<Result> &&
                (std::is_arithmetic_v<Parameters> && ...)) {
    if (!may_have_nulls && RunDense(function, arguments, rows, slots, std::get<kIndex>(views)...)) {
      return builder.Finish();
    }
  }
  for (size_t row = 0; row < rows; ++row) {
    if (may_have_nulls && (std::get<kIndex>(views).is_null(row) || ...)) {
      builder.SetNull(row);
    } else {
      Store(function(Load<Parameters>(std::get<kIndex>(views)[row])...), builder, slots, row);
    }
  }
  return builder.Finish();
}

template <typename Function, typename Result, typename... Parameters>
auto Indices(Result (Function::*)(Parameters...) const) {
  return std::index_sequence_for<Parameters...>();
}

}  // namespace kernel_internal

// Makes a kernel of a lambda over single values. The result is NULL where an argument is, or where the lambda
// returns an empty optional. Arguments past the lambda's own are ignored, as it has captured those constants.
template <typename Function>
Kernel MakeKernel(Type result, Function function) {
  return [result, function = std::move(function)](std::span<const Column> arguments, size_t rows) {
    constexpr auto kCall = &Function::operator();
    return kernel_internal::Run(function, kCall, kernel_internal::Indices(kCall), result, arguments, rows);
  };
}

// Calls `function.operator()<T>()` with the type that holds an exact number other than BOOLEAN.
template <typename Function>
decltype(auto) WithExact(Type type, Function&& function) {
  if (type.physical() == Physical::kInt128) return function.template operator()<Int128>();
  return function.template operator()<int64_t>();
}

inline Kernel NullKernel(Type result) {
  return [result](std::span<const Column>, size_t rows) { return Column::Constant(result, {}, rows); };
}

}  // namespace trawl
