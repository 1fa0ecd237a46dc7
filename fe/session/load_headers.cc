#include "fe/session/load_headers.h"

#include <absl/strings/escaping.h>

#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/decimal.h"
#include "fe/sql/parser.h"

namespace trawl::fe {
namespace {

class Headers {
 public:
  explicit Headers(const std::map<std::string, std::string>& headers) : headers_(headers) {}

  // StarRocks and Doris have different names for some.
  std::optional<std::string> Text(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const auto found = headers_.find(name); found != headers_.end()) return found->second;
    }
    return std::nullopt;
  }

  bool IsOn(const char* name) const {
    const std::string text = ToLower(Text({name}).value_or("false"));
    if (text != "true" && text != "false") FailOn(name, "true or false");
    return text == "true";
  }

  // Such as `,`, `\t` or `\x01`; `none` for no bytes.
  std::optional<std::string> Bytes(std::initializer_list<const char*> names) const {
    std::optional<std::string> text = Text(names);
    if (!text || text->size() == 1) return text;
    if (*text == "none") return "";
    std::string bytes;
    // In StarRocks' hexadecimal form, one \x stands before all of the bytes.
    const bool is_hex = text->starts_with("\\x") && text->find('\\', 1) == std::string::npos && text->size() % 2 == 0;
    std::string escaped = *text;
    for (size_t at = escaped.size() - 2; is_hex && at > 2; at -= 2) escaped.insert(at, "\\x");
    if (!absl::CUnescape(escaped, &bytes))
      FailOn(*names.begin(), R"(text, in which \t, \n, \r, \\ and \x01 are escapes)");
    return bytes;
  }

  [[noreturn]] void FailOn(const char* name, std::string_view wanted) const {
    Fail(ErrorCode::kBadArguments, "The header {} is {}, not '{}'", name, wanted,
         Abbreviate(Text({name}).value_or("")));
  }

 private:
  const std::map<std::string, std::string>& headers_;
};

void RefuseWhatIsNotBuilt(const Headers& headers) {
  for (const char* name : {"jsonpaths", "json_root", "partial_update", "partial_columns", "merge_condition",
                           "merge_type", "delete", "two_phase_commit", "function_column.sequence_col",
                           "temporary_partitions", "compression", "compress_type", "content-encoding"}) {
    const std::string value = ToLower(headers.Text({name}).value_or("false"));
    if (value != "false" && value != "append" && value != "identity")
      Fail(ErrorCode::kNotSupported, "Trawl does not support the header {}", name);
  }
}

}  // namespace

sql::Load LoadOf(const HttpLoad& request) {
  const Headers headers(request.headers);
  RefuseWhatIsNotBuilt(headers);
  sql::Load load;
  load.label = headers.Text({"label"}).value_or("");
  const std::string format = ToLower(headers.Text({"format"}).value_or("csv"));
  if (format == "json")
    load.syntax = headers.IsOn("strip_outer_array") ? load::Syntax::kJsonArray : load::Syntax::kJsonLines;
  if (format == "csv_with_names") load.skipped_lines = 1;
  if (format != "csv" && format != "json" && !load.skipped_lines)
    headers.FailOn("format", "csv, csv_with_names or json");
  load.separator = headers.Bytes({"column_separator"}).value_or(load.separator);
  load.terminator = headers.Bytes({"row_delimiter", "line_delimiter"}).value_or(load.terminator);
  load.quote = headers.Bytes({"enclose"});
  if (!load.quote && headers.IsOn("trim_double_quotes")) load.quote = "\"";
  load.escape = headers.Bytes({"escape"});
  load.trims_spaces = headers.IsOn("trim_space");
  if (const std::optional<std::string> lines = headers.Text({"skip_header", "skip_lines"})) {
    load.skipped_lines = ParseInteger<uint64_t>(*lines);
    if (!load.skipped_lines) headers.FailOn("skip_header", "a number of lines");
  }
  if (const std::optional<std::string> ratio = headers.Text({"max_filter_ratio"})) {
    load.max_filter_ratio = ParseFloating<double>(*ratio);
    if (!(load.max_filter_ratio >= 0 && load.max_filter_ratio <= 1))
      headers.FailOn("max_filter_ratio", "a number from 0 to 1");
  }
  if (const std::optional<std::string> partitions = headers.Text({"partitions"})) {
    for (const std::string_view name : Split(*partitions, ",")) load.partitions.emplace_back(Trim(name));
  }
  if (const std::optional<std::string> columns = headers.Text({"columns"})) sql::ParseLoadColumns(*columns, load);
  if (const std::optional<std::string> where = headers.Text({"where"})) sql::ParseLoadCondition(*where, load);
  load.table = {request.database, request.table};
  return load;
}

}  // namespace trawl::fe
