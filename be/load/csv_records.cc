#include <algorithm>
#include <optional>
#include <span>

#include "be/load/record_reader.h"
#include "core/base/text.h"
#include "core/load/csv_reader.h"

namespace trawl::be {
namespace {

using Field = load::CsvReader::Field;

class CsvRecords final : public RecordReader {
 public:
  CsvRecords(const load::TextScan& scan, const load::Chunk& chunk)
      : scan_(scan), reader_(scan.format, chunk.text, chunk.first_line, true) {}

  bool Next(Record& record) override {
    do {
      if (!reader_.Next()) return false;
    } while (reader_.is_blank() && scan_.fields.size() > 1);
    record.line = reader_.line();
    record.problem = reader_.problem();
    if (record.problem.empty()) CheckShape(record.problem);
    for (size_t i = 0; record.problem.empty() && i < scan_.fields.size(); ++i) {
      const Field& field = reader_.fields()[i];
      record.fields[i] = IsNull(field, scan_.fields[i].target) ? std::nullopt : std::optional(field.text);
    }
    return true;
  }

 private:
  static bool IsEmpty(const Field& field) { return field.text.empty() && !field.is_quoted; }

  static bool IsName(const Field& field, const load::TextField& wanted) {
    return EqualsIgnoringCase(field.text, wanted.name);
  }

  void CheckShape(std::string& problem) const {
    const std::span fields(reader_.fields());
    const size_t wanted = scan_.fields.size();
    if (std::ranges::all_of(fields, IsEmpty)) {
      problem = R"(it has no values, and may not be meant as a row; remove it, or write \N for NULL)";
    } else if (scan_.format.may_have_header && wanted > 1 && std::ranges::equal(fields, scan_.fields, IsName)) {
      problem = "it is a header, but not the first line; say how many lines to skip, or 0 if it is a row";
    } else if (fields.size() < wanted ||
               !std::ranges::all_of(fields.subspan(wanted), IsEmpty)) {  // TPC-H ends lines so
      problem = fmt::format("it has {} field{} between the separators {}, and the load takes {}; it begins '{}'",
                            fields.size(), fields.size() == 1 ? "" : "s",
                            scan_.format.separator == "\t" ? "(tabs)" : QuoteString(scan_.format.separator), wanted,
                            Abbreviate(fields[0].text, 40));
    }
  }

  bool IsNull(const Field& field, Type target) const {
    if (field.is_null) return true;
    if (field.text.empty()) return !target.is_string();
    return field.text == "NULL" && !field.is_quoted && (!target.is_string() || scan_.format.reads_null_word);
  }

  const load::TextScan& scan_;
  load::CsvReader reader_;
};

}  // namespace

std::unique_ptr<RecordReader> ReadCsv(const load::TextScan& scan, const load::Chunk& chunk) {
  return std::make_unique<CsvRecords>(scan, chunk);
}

}  // namespace trawl::be
