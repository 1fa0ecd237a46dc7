#pragma once

#include <string>
#include <variant>

#include "core/column/type.h"

namespace trawl {

// One value, apart from its type: NULL, anything held as an integer, a double, or text.
class Value {
 public:
  Value() = default;
  static Value Integer(Int128 value) { return Value(Held(value)); }
  static Value Double(double value) { return Value(Held(value)); }
  static Value Text(std::string value) { return Value(Held(std::move(value))); }

  bool is_null() const { return held_.index() == 0; }
  Int128 integer() const { return std::get<Int128>(held_); }
  int64_t int64() const { return static_cast<int64_t>(integer()); }
  double floating() const { return std::get<double>(held_); }
  const std::string& text() const { return std::get<std::string>(held_); }

  bool operator==(const Value&) const = default;
  // Between values of one type. NULL is the least.
  std::partial_ordering operator<=>(const Value&) const = default;

  // A form that is stored, and so never changes: nothing for NULL, or a letter for the kind and then the value's bytes.
  std::string ToBytes() const;
  static Value FromBytes(std::string_view bytes);

 private:
  using Held = std::variant<std::monostate, Int128, double, std::string>;
  explicit Value(Held held) : held_(std::move(held)) {}

  Held held_;
};

}  // namespace trawl
