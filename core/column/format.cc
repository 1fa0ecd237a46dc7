#include "core/column/format.h"

#include <fmt/compile.h>

#include <array>

#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"

namespace trawl {

void AppendFloating(double value, Type type, std::string& out) {
  std::array<char, 32> buffer;
  char* end = type == kFloat ? fmt::format_to(buffer.data(), FMT_COMPILE("{}"), static_cast<float>(value))
                             : fmt::format_to(buffer.data(), FMT_COMPILE("{}"), value);
  std::string_view text(buffer.data(), end);
  if (const size_t exponent = text.find('e'); exponent != std::string_view::npos) {  // MySQL writes 1e20 and 1e-7
    out += text.substr(0, exponent + (text[exponent + 1] == '-' ? 2 : 1));
    text.remove_prefix(exponent + (text[exponent + 2] == '0' ? 3 : 2));
  }
  out += text;
}

void AppendText(const Column& column, size_t row, std::string& out) {
  const Type type = column.type();
  if (type.id == TypeId::kDate) return AppendDate(column.view<int64_t>()[row], out);
  if (type.id == TypeId::kDateTime) return AppendDateTime(column.view<int64_t>()[row], type.scale, out);
  WithPhysical(type, [&]<typename T> {
    const T& value = column.view<T>()[row];
    if constexpr (std::is_same_v<T, StringRef>) {
      out += value.view();
    } else if constexpr (std::is_same_v<T, double>) {
      AppendFloating(value, type, out);
    } else {
      AppendDecimal(value, type.scale, out);
    }
  });
}

void AppendJson(const Column& column, size_t row, std::string& out) {
  const Type type = column.type();
  if (column.IsNull(row)) {
    out += "null";
  } else if (type == kBoolean) {
    out += column.view<uint8_t>()[row] != 0 ? "true" : "false";
  } else if (type.is_string()) {
    AppendJsonString(column.view<StringRef>()[row].view(), out);
  } else if (type.is_temporal()) {
    AppendText(column, row, out += '"');
    out += '"';
  } else {
    AppendText(column, row, out);
  }
}

std::string ToText(const Value& value, Type type) {
  if (value.is_null()) return "NULL";
  std::string text;
  AppendText(Column::Constant(type, value, 1), 0, text);
  return text;
}

}  // namespace trawl
