#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace trawl {

using Int128 = __int128;
using UInt128 = unsigned __int128;

// The numbers are stored in the catalog and sent between daemons. Integers are in order of width.
enum class TypeId : uint8_t {
  kNull = 0,
  kBoolean = 1,
  kTinyInt = 2,
  kSmallInt = 3,
  kInt = 4,
  kBigInt = 5,
  kLargeInt = 6,
  kDecimal = 7,
  kFloat = 8,
  kDouble = 9,
  kDate = 10,
  kDateTime = 11,
  kString = 12,
  kJson = 13,
  kArray = 14,
};

// How values are held in memory. Many types share each, so that kernels are few.
enum class Physical : uint8_t {
  kBool,    // uint8_t
  kInt64,   // integers to BIGINT, unscaled decimals to 18 digits, days, and wall-clock microseconds since 1970
  kInt128,  // LARGEINT and wider decimals
  kDouble,  // always finite; a FLOAT is a double that a float can hold
  kString,  // StringRef; JSON and ARRAY values are compact JSON text
};

inline constexpr int kMaxDecimalDigits = 38;
inline constexpr int kMaxInt64DecimalDigits = 18;
inline constexpr int kMaxFractionDigits = 6;

struct Type {
  TypeId id = TypeId::kNull;
  uint8_t precision = 0;              // of a DECIMAL
  uint8_t scale = 0;                  // digits after the point of a DECIMAL or DATETIME
  TypeId element_id = TypeId::kNull;  // of an ARRAY, whose precision and scale are its elements'

  static constexpr Type Decimal(int precision, int scale) {
    return {TypeId::kDecimal, static_cast<uint8_t>(precision), static_cast<uint8_t>(scale)};
  }
  static constexpr Type DateTime(int digits) { return {TypeId::kDateTime, 0, static_cast<uint8_t>(digits)}; }
  static constexpr Type ArrayOf(Type element) { return {TypeId::kArray, element.precision, element.scale, element.id}; }

  // One number, for the catalog and the wire. `Unpack` fails on a number that is no type.
  int32_t Pack() const;
  static Type Unpack(int32_t packed);

  bool is_null() const { return id == TypeId::kNull; }
  bool is_integer() const { return id >= TypeId::kBoolean && id <= TypeId::kLargeInt; }
  bool is_decimal() const { return id == TypeId::kDecimal; }
  bool is_exact() const { return is_integer() || is_decimal(); }
  bool is_floating() const { return id == TypeId::kFloat || id == TypeId::kDouble; }
  bool is_numeric() const { return is_exact() || is_floating(); }
  bool is_temporal() const { return id == TypeId::kDate || id == TypeId::kDateTime; }
  bool is_string() const { return id == TypeId::kString; }
  bool is_array() const { return id == TypeId::kArray; }
  bool is_json_text() const { return id == TypeId::kJson || is_array(); }

  // The elements' type for an ARRAY, and otherwise the type itself.
  Type element() const { return is_array() ? Type{element_id, precision, scale} : *this; }

  Physical physical() const {
    if (id <= TypeId::kBoolean) return Physical::kBool;
    if (id >= TypeId::kString) return Physical::kString;
    if (is_floating()) return Physical::kDouble;
    return id == TypeId::kLargeInt || precision > kMaxInt64DecimalDigits ? Physical::kInt128 : Physical::kInt64;
  }

  // Of an exact type: the decimal digits before the point, and the greatest unscaled value.
  int integer_digits() const;
  Int128 max_value() const;
  Int128 min_value() const;

  std::string ToString() const;
  bool operator==(const Type&) const = default;
};

inline constexpr Type kNullType{TypeId::kNull};
inline constexpr Type kBoolean{TypeId::kBoolean};
inline constexpr Type kTinyInt{TypeId::kTinyInt};
inline constexpr Type kSmallInt{TypeId::kSmallInt};
inline constexpr Type kInt{TypeId::kInt};
inline constexpr Type kBigInt{TypeId::kBigInt};
inline constexpr Type kLargeInt{TypeId::kLargeInt};
inline constexpr Type kFloat{TypeId::kFloat};
inline constexpr Type kDouble{TypeId::kDouble};
inline constexpr Type kDate{TypeId::kDate};
inline constexpr Type kDateTime = Type::DateTime(0);
inline constexpr Type kDateTimeMicros = Type::DateTime(kMaxFractionDigits);
inline constexpr Type kString{TypeId::kString};
inline constexpr Type kJson{TypeId::kJson};

// What clients are told of a string with no limit.
inline constexpr uint32_t kLongTextLength = 1'048'576;

// A column of a table or a result.
struct ColumnDef {
  std::string name;
  Type type;
  bool nullable = true;
  uint32_t max_length = 0;  // in characters, of a VARCHAR(n); 0 for no limit
  std::string comment;

  std::string TypeName() const;
  // The same type, by a name that MySQL has if there is one.
  std::string MySqlTypeName() const;
};

std::vector<Type> TypesOf(std::span<const ColumnDef> columns);

}  // namespace trawl
