#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/column/type.h"

namespace trawl::load {

enum class Syntax : uint8_t { kCsv, kJsonLines, kJsonArray };

// How a file that is loaded is written.
struct TextFormat {
  Syntax syntax = Syntax::kCsv;
  std::string separator = "\t";
  std::string terminator = "\n";  // "\n" also takes "\r\n"
  char quote = '\0';              // these two are '\0' for none
  char escape = '\0';
  bool trims_spaces = false;
  bool reads_null_word = false;  // a bare NULL is NULL in a string column too

  // The user has not said, so text that could be read in two ways is refused.
  bool is_quote_unstated = false;
  bool is_escape_unstated = false;
  bool may_have_header = false;
};

// A field of each record, which is read as text.
struct TextField {
  std::string name;
  Type target = kString;                 // of the column that it will be assigned to
  std::optional<std::string> if_absent;  // from a JSON object
};

// The source of a load's rows: the chunks that the frontend feeds it.
struct TextScan {
  // Further columns, which come after the fields.
  enum Extra : uint8_t { kLine, kOrdinal, kProblem };

  TextFormat format;
  std::vector<TextField> fields;
  std::vector<size_t> outputs;
};

// Whole records of the file.
struct Chunk {
  int64_t number = 0;
  int64_t first_line = 1;
  std::string text;
};

}  // namespace trawl::load
