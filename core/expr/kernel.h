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
    if (value) return Store(*value, builder, slots, row);
    slots[row] = T();
    builder.SetNull(row);
  } else if constexpr (std::is_same_v<T, StringRef>) {
    slots[row] = builder.Keep(value);
  } else {
    slots[row] = value;
  }
}

template <typename T>
constexpr bool kIsNumber = std::is_arithmetic_v<T> || std::is_same_v<T, Int128>;

// Calls `function` with a reader of a constant or of flat values, over which the compiler can vectorize a loop.
template <typename T, typename Function>
void WithDenseReader(const ColumnView<T>& view, size_t rows, Function function) {
  if (view.row_mask == 0) return function([constant = *view.values](size_t) { return constant; });
  Buffer<T> gathered(view.position != nullptr ? rows : 0);
  for (size_t row = 0; row < gathered.size(); ++row) gathered[row] = view.values[view.position[row]];
  function([values = view.position != nullptr ? gathered.data() : view.values](size_t row) { return values[row]; });
}

template <typename Function, typename T, typename... Readers>
// NOLINTNEXTLINE(performance-unnecessary-value-param): no store can alias a copy, so the loop can be vectorized
void Fill(const Function function, size_t rows, ColumnBuilder& builder, T* __restrict slots, Readers... readers) {
  for (size_t row = 0; row < rows; ++row) Store(function(readers(row)...), builder, slots, row);
}

template <typename Function, typename T, typename A>
void RunDense(const Function& function, size_t rows, ColumnBuilder& builder, T* slots, const ColumnView<A>& a) {
  WithDenseReader(a, rows, [&](auto first) { Fill(function, rows, builder, slots, first); });
}

template <typename Function, typename T, typename A, typename B>
void RunDense(const Function& function, size_t rows, ColumnBuilder& builder, T* slots, const ColumnView<A>& a,
              const ColumnView<B>& b) {
  WithDenseReader(a, rows, [&](auto first) {
    WithDenseReader(b, rows, [&](auto second) { Fill(function, rows, builder, slots, first, second); });
  });
}

template <typename Function, typename Result, typename... Parameters, size_t... kIndex>
Column Run(const Function& function, Result (Function::*)(Parameters...) const, std::index_sequence<kIndex...>,
           Type type, std::span<const Column> arguments, size_t rows) {
  ColumnBuilder builder(type);
  auto* slots = builder.Extend<HeldType<Result>>(rows);
  const std::tuple views{arguments[kIndex].template view<HeldType<Parameters>>()...};
  const bool may_have_nulls = (arguments[kIndex].may_have_nulls() || ...);
  if constexpr (sizeof...(Parameters) <= 2 && kIsNumber<HeldType<Result>> && (kIsNumber<HeldType<Parameters>> && ...)) {
    if (!may_have_nulls) {
      RunDense(function, rows, builder, slots, std::get<kIndex>(views)...);
      return builder.Finish();
    }
  }
  for (size_t row = 0; row < rows; ++row) {
    if (may_have_nulls && (std::get<kIndex>(views).is_null(row) || ...)) {
      slots[row] = {};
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
