#include "core/load/chunker.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "core/base/text.h"

namespace trawl::load {
namespace {

RC_GTEST_PROP(Chunker, GivesBackEachRecordAndItsLineWhereverTheFileIsCut, (uint64_t seed)) {
  std::mt19937_64 random(seed);
  const TextFormat format{Syntax::kCsv, random() % 2 == 0 ? "," : "<>", random() % 4 == 0 ? "##" : "\n", '"', '\\'};
  std::vector<std::string> expected;
  std::string file;
  for (int record = 0; record < 40; ++record) {
    std::string& shown = expected.emplace_back(std::to_string(CountLines(file, format) + 1));
    for (int field = 0; field < 3; ++field) {
      const bool is_quoted = random() % 2 == 0;
      file += (field > 0 ? format.separator : "") + (is_quoted ? "\"" : "");
      shown += "|";
      for (size_t left = random() % 5; left > 0; --left) {
        const char c = std::string_view("a,<\"\\\n\r#")[random() % 8];
        shown += c;
        file += c == 'a' || (is_quoted && c != '"' && c != '\\') ? std::string{c}
                                                                 : std::string{is_quoted && c == '"' ? c : '\\', c};
      }
      file += is_quoted ? "\"" : "";
    }
    file += format.terminator == "\n" && random() % 2 == 0 ? "\r\n" : format.terminator;
  }

  std::vector<std::string> read;
  const auto read_chunk = [&](const Chunk& chunk) {
    for (CsvReader reader(format, chunk.text, chunk.first_line, true); reader.Next();) {
      RC_ASSERT(reader.problem().empty());
      read.push_back(
          fmt::format("{}|{}", reader.line(), JoinWith(reader.fields(), "|", std::mem_fn(&CsvReader::Field::text))));
    }
  };
  Chunker chunker(format, {0, {"x", "y", "z"}}, read_chunk, 4 + random() % 60);
  for (size_t at = 0, size = 0; at < file.size(); at += size)
    chunker.Add(std::string_view(file).substr(at, size = 1 + random() % 9));
  chunker.Finish();
  RC_ASSERT(read == expected);
}

}  // namespace
}  // namespace trawl::load
