// The input is a type, a number of rows and a page. One that can be read is the same once it has been stored again.

#include "be/cache/compact_column.h"
#include "be/storage/page_codec.h"
#include "core/base/bytes.h"
#include "tests/fuzz/target.h"

namespace trawl::test {

void Fuzz(std::string_view input) {
  constexpr std::array kTypes = {kBoolean, kBigInt, kLargeInt, kDouble, kDateTime, kString};
  ByteReader in(input, "input");
  const auto choice = in.Read<uint8_t>();
  const Type type = kTypes.at(choice % kTypes.size());
  const size_t rows = 1 + in.Read<uint8_t>();
  const Column column = be::DecodePage(in.rest(), type, rows);
  const std::string page = be::EncodePage(column, static_cast<olap::Compression>(choice / kTypes.size() % 3));
  const Column again = be::CompactColumn::Pack(be::DecodePage(page, type, rows)).Unpack();
  for (size_t row = 0; row < rows; ++row) Require(column.ValueAt(row).ToBytes() == again.ValueAt(row).ToBytes());
}

}  // namespace trawl::test
