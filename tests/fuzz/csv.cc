// The first two bytes choose the format. A file gives the same records however it is cut into chunks.

#include "core/base/bytes.h"
#include "core/load/chunker.h"
#include "tests/fuzz/target.h"

namespace trawl::test {
namespace {

using namespace load;

std::vector<std::string> Records(const TextFormat& format, const Heading& heading, std::string_view file, size_t step) {
  std::vector<std::string> records;
  const auto read = [&](const Chunk& chunk) {
    for (CsvReader reader(format, chunk.text, chunk.first_line, true); reader.Next();) {
      std::string& record = records.emplace_back(fmt::format("{} {}", reader.line(), reader.problem()));
      for (const CsvReader::Field& field : reader.fields()) record += fmt::format("|{}{}", field.is_null, field.text);
    }
  };
  Chunker chunker(format, heading, read, step);
  for (size_t at = 0; at < file.size(); at += step) chunker.Add(file.substr(at, step));
  chunker.Finish();
  return records;
}

}  // namespace

void Fuzz(std::string_view input) {
  ByteReader in(input, "input");
  const auto bits = in.Read<uint16_t>();
  const auto is_set = [&](int bit) { return (bits >> bit & 1) != 0; };
  const TextFormat format{Syntax::kCsv,
                          is_set(0) ? "<>" : ",",
                          is_set(1) ? "##" : "\n",
                          is_set(2) ? '"' : '\0',
                          is_set(3) ? '\\' : '\0',
                          is_set(4),
                          is_set(5),
                          is_set(6) && !is_set(2),
                          is_set(7) && is_set(3),
                          is_set(8)};
  const Heading heading{
      is_set(9) ? std::optional<uint64_t>(is_set(8)) : std::nullopt, {"x", "y"}, is_set(10), is_set(11)};
  const std::vector<std::string> in_one_piece = Records(format, heading, in.rest(), input.size());
  Require(Records(format, heading, in.rest(), 4 + (bits >> 12)) == in_one_piece);
}

}  // namespace trawl::test
