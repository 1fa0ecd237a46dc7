#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "core/load/text_format.h"

namespace trawl::load {

// Takes delimited text apart, a record at a time. `format` and `text` outlive it.
class CsvReader {
 public:
  struct Field {
    std::string_view text;
    bool is_quoted = false;
    bool is_null = false;  // it was \N
  };

  // Unless `is_whole`, more text may follow, and a record that reaches the end is left unread.
  CsvReader(const TextFormat& format, std::string_view text, int64_t first_line, bool is_whole);

  // Returns false if there is no further record. Fails where a quote leaves it unclear where records end.
  bool Next();

  // These are about the last record, and valid until the next.
  const std::vector<Field>& fields() const { return fields_; }
  bool is_blank() const;
  std::string_view problem() const { return problem_; }  // empty if it is well formed
  int64_t line() const { return line_; }

  // Where the next record begins.
  size_t offset() const { return offset_; }
  int64_t next_line() const { return next_line_; }

 private:
  size_t TerminatorAt(size_t at) const;
  bool EndsField(size_t at) const;
  void SkipSpaces();
  void ReadPlain(Field& field);
  void ReadQuoted(Field& field);
  char TakeEscaped();
  std::string& Copy(std::string_view text) { return copies_.emplace_back(text); }

  const TextFormat& format_;
  const std::string_view text_;
  const bool is_whole_;
  std::array<bool, 256> is_special_{};  // bytes at which a plain field may end or change

  size_t offset_ = 0;
  size_t at_ = 0;
  int64_t line_;
  int64_t next_line_;
  std::vector<Field> fields_;
  std::deque<std::string> copies_;  // of fields that differ from their text
  std::string_view problem_;
  bool may_span_lines_ = false;
};

int64_t CountLines(std::string_view text, const TextFormat& format);

}  // namespace trawl::load
