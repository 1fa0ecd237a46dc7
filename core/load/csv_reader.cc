#include "core/load/csv_reader.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::load {

int64_t CountLines(std::string_view text, const TextFormat& format) {
  const std::string& end = format.terminator;
  int64_t lines = 0;
  for (size_t at = text.find(end); at != std::string_view::npos; at = text.find(end, at + end.size())) ++lines;
  return lines;
}

CsvReader::CsvReader(const TextFormat& format, std::string_view text, int64_t first_line, bool is_whole)
    : format_(format), text_(text), is_whole_(is_whole), line_(first_line), next_line_(first_line) {
  for (const char c : {format.separator[0], format.terminator[0], format.escape, '\0', '\r', '\n'})
    is_special_[static_cast<uint8_t>(c)] = true;
}

size_t CsvReader::TerminatorAt(size_t at) const {
  const std::string_view rest = text_.substr(at);
  if (format_.terminator != "\n") return rest.starts_with(format_.terminator) ? format_.terminator.size() : 0;
  return rest.starts_with('\n') ? 1 : rest.starts_with("\r\n") ? 2 : 0;
}

bool CsvReader::EndsField(size_t at) const {
  if (at == text_.size()) return true;
  const std::string& separator = format_.separator;
  return (text_[at] == separator[0] && (separator.size() == 1 || text_.substr(at).starts_with(separator))) ||
         TerminatorAt(at) > 0;
}

void CsvReader::SkipSpaces() {
  while (format_.trims_spaces && !EndsField(at_) && text_[at_] == ' ') ++at_;
}

bool CsvReader::Next() {
  if (offset_ == text_.size()) return false;
  fields_.clear();
  if (!copies_.empty()) copies_.clear();
  problem_ = {};
  may_span_lines_ = false;
  line_ = next_line_;
  for (at_ = offset_;; at_ += format_.separator.size()) {
    SkipSpaces();
    const bool is_quoted = format_.quote != '\0' && at_ < text_.size() && text_[at_] == format_.quote;
    is_quoted ? ReadQuoted(fields_.emplace_back()) : ReadPlain(fields_.emplace_back());
    if (at_ == text_.size() && !is_whole_) return false;
    if (at_ == text_.size() || TerminatorAt(at_) > 0) break;
  }
  next_line_ += 1 + (may_span_lines_ ? CountLines(text_.substr(offset_, at_ - offset_), format_) : 0);
  // It may have swallowed good lines, so it cannot count as one bad row.
  if (!problem_.empty() && next_line_ > line_ + 1) Fail(ErrorCode::kBadValue, "Line {}: {}", line_, problem_);
  offset_ = at_ + TerminatorAt(at_);
  return true;
}

bool CsvReader::is_blank() const {
  return fields_.size() == 1 && !fields_[0].is_quoted && Trim(fields_[0].text).empty();
}

void CsvReader::ReadPlain(Field& field) {
  const size_t begin = at_;
  std::string* copy = nullptr;
  for (size_t run = at_;; run = at_) {
    size_t at = at_;
    while (at < text_.size() && !is_special_[static_cast<uint8_t>(text_[at])]) ++at;
    at_ = at;
    if (copy != nullptr) copy->append(text_.substr(run, at_ - run));
    if (EndsField(at_)) break;
    char c = text_[at_];
    if (c == format_.escape && c != '\0') {
      if (copy == nullptr) copy = &Copy(text_.substr(begin, at_ - begin));
      c = TakeEscaped();
    } else if (++at_; c == '\r' && format_.terminator == "\n") {
      problem_ = "it has a carriage return that no line feed follows; if that ends lines, give it as the terminator";
    } else if (c == '\0') {
      problem_ = "it has a zero byte; the file must be UTF-8 text";
    }
    if (copy != nullptr) *copy += c;
  }
  const std::string_view written = text_.substr(begin, at_ - begin);
  field.text = copy != nullptr ? *copy : written;
  while (format_.trims_spaces && field.text.ends_with(' ')) field.text.remove_suffix(1);
  field.is_null = field.text.size() <= 2 && written.starts_with("\\N") && Trim(written).size() == 2;
  if (format_.is_quote_unstated && written.starts_with('"') &&
      (written.ends_with('"') || std::ranges::count(written, '"') % 2 == 1)) {
    problem_ = "a field is in quotes; give \" as the enclosing character, or an empty one to keep the quotes";
  }
}

void CsvReader::ReadQuoted(Field& field) {
  field.is_quoted = may_span_lines_ = true;
  const size_t begin = ++at_;
  std::string* copy = nullptr;
  for (size_t run = at_;; run = at_) {
    while (at_ < text_.size() && text_[at_] != format_.quote &&
           (text_[at_] != format_.escape || format_.escape == '\0'))
      ++at_;
    if (at_ == text_.size()) {
      if (is_whole_) Fail(ErrorCode::kBadValue, "Line {}: a quote is never closed", line_);
      return;
    }
    if (copy != nullptr) copy->append(text_.substr(run, at_ - run));
    const bool is_quote = text_[at_] == format_.quote;
    if (is_quote && !text_.substr(at_ + 1).starts_with(format_.quote)) break;
    if (copy == nullptr) copy = &Copy(text_.substr(begin, at_ - begin));
    at_ += is_quote ? 2 : 0;
    *copy += is_quote ? format_.quote : TakeEscaped();
  }
  field.text = copy != nullptr ? *copy : text_.substr(begin, at_ - begin);
  ++at_;
  SkipSpaces();
  if (EndsField(at_)) return;
  Field rest;
  ReadPlain(rest);
  problem_ = "text follows a closing quote; a quote inside a quoted field is written twice";
}

char CsvReader::TakeEscaped() {
  may_span_lines_ = true;
  if (++at_ == text_.size()) return format_.escape;
  const char c = text_[at_++];
  // These are all that MySQL itself writes. Any other may as well be part of a path.
  const bool is_plainly_escape = c == format_.escape || c == format_.quote || c == format_.separator[0] ||
                                 c == format_.terminator[0] || (c == 'N' && EndsField(at_));
  if (format_.is_escape_unstated && !is_plainly_escape) {
    problem_ = R"(it has a backslash; write ESCAPED BY '' to keep it, or ESCAPED BY '\\' to read it as an escape)";
  }
  return Unescape(c);
}

}  // namespace trawl::load
