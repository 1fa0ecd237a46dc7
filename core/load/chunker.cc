#include "core/load/chunker.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/load/json_records.h"

namespace trawl::load {

Chunker::Chunker(TextFormat format, Heading heading, std::function<void(Chunk)> emit, size_t chunk_bytes)
    : format_(std::move(format)),
      heading_(std::move(heading)),
      emit_(std::move(emit)),
      chunk_bytes_(chunk_bytes),
      cut_at_bytes_(chunk_bytes) {}

void Chunker::Add(std::string_view bytes) {
  pending_ += bytes;
  if (pending_.size() >= cut_at_bytes_) Cut(false);
}

void Chunker::Finish() { Cut(true); }

void Chunker::Cut(bool is_last) {
  if (chunks_ == 0) CheckStart();
  const auto [end, next_line] = is_last ? After(pending_.size()) : EndOfRecords();
  if (end == 0 && pending_.size() > kMaxRecordBytes) {
    Fail(ErrorCode::kBadValue, "Line {} is longer than {} MiB; is the line terminator right, and every quote closed?",
         line_, kMaxRecordBytes >> 20);
  }
  // Doubling keeps the search for the end of a long record linear.
  cut_at_bytes_ = std::clamp(2 * (pending_.size() - end), chunk_bytes_, kMaxRecordBytes + 1);
  if (end == 0) return;

  Chunk chunk{chunks_++, line_, std::move(pending_)};
  pending_ = {};
  pending_.reserve(cut_at_bytes_ + cut_at_bytes_ / 8);
  pending_.append(chunk.text, end);
  chunk.text.resize(end);
  line_ = next_line;
  while (is_last && (chunk.text.ends_with("\n\n") || chunk.text.ends_with("\n\r\n")))
    chunk.text.erase(chunk.text.rfind('\n', chunk.text.size() - 2) + 1);
  if (format_.syntax == Syntax::kCsv && !has_seen_row_) DropHeading(chunk);
  emit_(std::move(chunk));
}

void Chunker::CheckStart() {
  constexpr auto kNotText = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\xFF\xFE", "UTF-16; save it as UTF-8"},
      {"\xFE\xFF", "UTF-16; save it as UTF-8"},
      {"\x1F\x8B", "compressed; unpack it first"},
      {"\x28\xB5\x2F\xFD", "compressed; unpack it first"},
      {"PK\x03\x04", "a zip archive or a spreadsheet; save it as CSV"},
  });
  size_t marks = 0;
  while (std::string_view(pending_).substr(marks).starts_with(kByteOrderMark)) marks += kByteOrderMark.size();
  pending_.erase(0, marks);
  for (const auto& [start, what] : kNotText) {
    if (pending_.starts_with(start)) Fail(ErrorCode::kBadValue, "The file is {}", what);
  }
}

Chunker::Place Chunker::EndOfRecords() const {
  if (format_.syntax != Syntax::kCsv) {
    std::string_view rest = pending_;
    while (TakeJsonRecord(rest, format_.syntax, false)) {
    }
    return After(pending_.size() - rest.size());
  }
  // Empty lines at the end of the file are no rows, so a cut is never made among those that may be such.
  const size_t last_text = pending_.find_last_not_of("\r\n");
  if (last_text == std::string::npos) return After(0);
  const auto has = [&](char c) { return c != '\0' && pending_.find(c) != std::string::npos; };
  if (format_.terminator == "\n" && !has(format_.quote) && !has(format_.escape))
    return After(pending_.rfind('\n', last_text) + 1);
  Place end = After(0);
  for (CsvReader reader(format_, pending_, line_, false); reader.Next() && reader.offset() <= last_text;)
    end = {reader.offset(), reader.next_line()};
  return end;
}

void Chunker::DropHeading(Chunk& chunk) {
  CsvReader reader(format_, chunk.text, chunk.first_line, true);
  size_t dropped = 0;
  while (reader.Next()) {
    const bool is_skipped = skipped_ < heading_.lines.value_or(0);
    skipped_ += is_skipped ? 1 : 0;
    has_seen_row_ = !IsHeader(reader, is_skipped) && !is_skipped && !(reader.is_blank() && heading_.names.size() > 1);
    if (has_seen_row_) {
      CheckSpacing(reader);
      break;
    }
    dropped = reader.offset();
    chunk.first_line = reader.next_line();
  }
  chunk.text.erase(0, dropped);
}

void Chunker::CheckSpacing(const CsvReader& first_row) const {
  const std::span rest = std::span(first_row.fields()).subspan(1);
  const auto is_spaced = [](const CsvReader::Field& field) { return !field.is_quoted && field.text.starts_with(' '); };
  if (!heading_.is_spacing_unstated || rest.empty() || !std::ranges::all_of(rest, is_spaced)) return;
  Fail(ErrorCode::kBadValue,
       "Line {}: a space follows each separator; make it part of the separator, or give the enclosing character to "
       "keep it",
       first_row.line());
}

bool Chunker::IsHeader(const CsvReader& record, bool is_skipped) const {
  const std::vector<std::string>& names = heading_.names;
  if (!format_.may_have_header || !record.problem().empty() || (is_skipped && heading_.are_names_stated)) return false;
  size_t in_place = 0;
  size_t misplaced = 0;
  for (size_t i = 0; i < record.fields().size(); ++i) {
    const auto is_field = [&](const std::string& name) {
      return EqualsIgnoringCase(name, Trim(record.fields()[i].text));
    };
    if (std::ranges::any_of(names, is_field)) ++(i < names.size() && is_field(names[i]) ? in_place : misplaced);
  }
  if (2 * (in_place + misplaced) < names.size() + (names.size() > 1 ? 1 : 0)) return false;
  if (misplaced > 0) {
    Fail(ErrorCode::kBadValue, "Line {} is a header whose order is not {}; list the file's columns in the load",
         record.line(), Abbreviate(fmt::format("{}", fmt::join(names, ", ")), 200));
  }
  if (!is_skipped && (in_place < names.size() || names.size() == 1)) {
    Fail(ErrorCode::kBadValue, "Line {} looks like a header; say how many lines to skip, or 0 if it is a row",
         record.line());
  }
  return true;
}

}  // namespace trawl::load
