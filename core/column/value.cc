#include "core/column/value.h"

#include "core/base/bytes.h"
#include "core/base/overloaded.h"

namespace trawl {

std::string Value::ToBytes() const {
  std::string bytes;
  Match(
      held_, [](std::monostate) {},
      [&](Int128 value) {
        const auto narrow = static_cast<int64_t>(value);
        narrow == value ? AppendBytesOf(narrow, bytes += 'i') : AppendBytesOf(value, bytes += 'I');
      },
      [&](double value) { AppendBytesOf(value, bytes += 'd'); }, [&](const std::string& text) { bytes = 's' + text; });
  return bytes;
}

Value Value::FromBytes(std::string_view bytes) {
  if (bytes.empty()) return {};
  ByteReader reader(bytes.substr(1), "value");
  switch (bytes[0]) {
    case 'i':
      return Integer(reader.Read<int64_t>());
    case 'I':
      return Integer(reader.Read<Int128>());
    case 'd':
      return Double(reader.Read<double>());
    case 's':
      return Text(std::string(reader.rest()));
    default:
      reader.FailMalformed();
  }
}

}  // namespace trawl
