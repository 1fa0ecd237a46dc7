#include "core/column/type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string_view>

#include "core/base/error.h"
#include "core/column/decimal.h"

namespace trawl {

int32_t Type::Pack() const { return std::bit_cast<int32_t>(*this); }

Type Type::Unpack(int32_t packed) {
  const auto type = std::bit_cast<Type>(packed);
  const Type scalar = type.element();
  const bool sized_right = scalar.is_decimal()
                               ? type.precision <= kMaxDecimalDigits && type.scale <= type.precision
                               : type.precision == 0 && type.scale <= (scalar.is_temporal() ? kMaxFractionDigits : 0);
  if (scalar.id >= TypeId::kArray || !sized_right) Fail(ErrorCode::kOther, "Unknown type {:#x}", packed);
  return type;
}

int Type::integer_digits() const {
  constexpr std::array kDigits = {0, 1, 3, 5, 10, 19, 39};
  return is_decimal() ? precision - scale : kDigits.at(static_cast<size_t>(id));
}

Int128 Type::max_value() const {
  constexpr std::array<Int128, 7> kMax = {
      0, 1, INT8_MAX, INT16_MAX, INT32_MAX, INT64_MAX, std::numeric_limits<Int128>::max()};
  return is_decimal() ? PowerOfTen(precision) - 1 : kMax.at(static_cast<size_t>(id));
}

Int128 Type::min_value() const {
  if (id == TypeId::kBoolean) return 0;
  return is_decimal() ? -max_value() : -max_value() - 1;
}

std::string Type::ToString() const {
  constexpr std::array<std::string_view, 14> kNames = {"null",   "boolean",  "tinyint", "smallint", "int",
                                                       "bigint", "largeint", "decimal", "float",    "double",
                                                       "date",   "datetime", "string",  "json"};
  if (is_array()) return fmt::format("array<{}>", element().ToString());
  if (is_decimal()) return fmt::format("decimal({},{})", precision, scale);
  if (scale > 0) return fmt::format("datetime({})", scale);
  return std::string(kNames.at(static_cast<size_t>(id)));
}

std::vector<Type> TypesOf(std::span<const ColumnDef> columns) {
  std::vector<Type> types(columns.size());
  std::ranges::transform(columns, types.begin(), &ColumnDef::type);
  return types;
}

std::string ColumnDef::MySqlTypeName() const { return type.is_string() && max_length == 0 ? "text" : TypeName(); }

std::string ColumnDef::TypeName() const {
  return max_length > 0 ? fmt::format("varchar({})", max_length) : type.ToString();
}

}  // namespace trawl
