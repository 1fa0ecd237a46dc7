#include "fe/http/row_formats.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/column/format.h"

namespace trawl::fe {
namespace {

std::string ErrorLine(const Error& error, std::string_view unwanted) {
  std::string line = fmt::format("ERROR {}: {}", static_cast<int>(error.code()), error.what());
  std::ranges::replace_if(
      line, [&](char c) { return unwanted.find(c) != std::string_view::npos; }, ' ');
  return line + "\n";
}

class JsonFormat : public RowFormat {
 public:
  std::string_view content_type() const override { return "application/x-ndjson"; }
  void Break(const Error& error, std::string& out) override { out += ErrorLine(error, "\r\n"); }
};

// An object for each row.
class JsonLines final : public JsonFormat {
 public:
  void Begin(const std::vector<ColumnDef>& columns, std::string&) override {
    std::set<std::string> seen;
    keys_.clear();
    for (const ColumnDef& column : columns) {
      if (!seen.insert(column.name).second)
        Fail(ErrorCode::kDuplicateColumn,
             "Two columns are named '{}', and an object could hold only one; give it an alias", column.name);
      std::string& key = keys_.emplace_back(keys_.empty() ? "{" : ",");
      AppendJsonString(column.name, key);
      key += ':';
    }
  }

  void AddRow(const Batch& batch, size_t row, std::string& out) override {
    for (size_t i = 0; i < keys_.size(); ++i) AppendJson(batch.columns[i], row, out += keys_[i]);
    out += "}\n";
  }

 private:
  std::vector<std::string> keys_;  // each with what goes before it
};

// A line of the columns' names and types, and then an array for each row. Values are strings, so that a reader which
// has only doubles loses no digit.
class JsonTable final : public JsonFormat {
 public:
  void Begin(const std::vector<ColumnDef>& columns, std::string& out) override {
    for (const ColumnDef& column : columns) {
      AppendJsonString(column.name, out += &column == columns.data() ? R"([{"name":)" : R"(,{"name":)");
      out += fmt::format(R"(,"type":"{}"}})", column.TypeName());
    }
    out += "]\n";
  }

  void AddRow(const Batch& batch, size_t row, std::string& out) override {
    for (const Column& column : batch.columns) {
      out += &column == batch.columns.data() ? '[' : ',';
      if (column.IsNull(row)) {
        out += "null";
        continue;
      }
      text_.clear();
      AppendText(column, row, text_);
      AppendJsonString(text_, out);
    }
    out += "]\n";
  }

 private:
  std::string text_;
};

// RFC 4180, with a header. NULL is an empty field, and an empty string is "".
class Csv final : public RowFormat {
 public:
  explicit Csv(bool guards_formulas) : guards_formulas_(guards_formulas) {}

  std::string_view content_type() const override { return "text/csv; charset=utf-8; header=present"; }

  void Begin(const std::vector<ColumnDef>& columns, std::string& out) override {
    for (const ColumnDef& column : columns) AddText(column.name, out += &column == columns.data() ? "" : ",");
    out += "\r\n";
  }

  void AddRow(const Batch& batch, size_t row, std::string& out) override {
    for (const Column& column : batch.columns) {
      if (&column != batch.columns.data()) out += ',';
      if (column.IsNull(row)) continue;
      column.type().physical() == Physical::kString ? AddText(column.view<StringRef>()[row].view(), out)
                                                    : AppendText(column, row, out);
    }
    out += "\r\n";
  }

  // Its quote is never closed.
  void Break(const Error& error, std::string& out) override { out.append(1, '"').append(ErrorLine(error, "\"\r\n")); }

 private:
  static bool IsFormula(std::string_view text) {
    return text.starts_with('\t') || text.starts_with('\r') || Trim(text).substr(0, 1).find_first_of("=+-@") == 0;
  }

  // Some spreadsheets part fields at a semicolon or a tab, so those are quoted too.
  void AddText(std::string_view text, std::string& out) const {
    const bool needs_guard = guards_formulas_ && IsFormula(text);
    const auto is_special = [](char c) {
      return c == ',' || c == '"' || c == ';' || c == '\t' || c == '\r' || c == '\n';
    };
    if (!needs_guard && !text.empty() && std::ranges::none_of(text, is_special)) {
      out += text;
      return;
    }
    out += needs_guard ? "\"'" : "\"";
    for (const char c : text) out.append(c == '"' ? 2 : 1, c);
    out += '"';
  }

  const bool guards_formulas_;
};

}  // namespace

std::unique_ptr<RowFormat> RowFormat::Named(const std::string& name) {
  if (name.empty() || name == "jsonl") return std::make_unique<JsonLines>();
  if (name == "table") return std::make_unique<JsonTable>();
  if (name == "csv" || name == "raw_csv") return std::make_unique<Csv>(name == "csv");
  Fail(ErrorCode::kBadArguments, "The format is jsonl, csv, raw_csv or table, not '{}'", Abbreviate(name));
}

}  // namespace trawl::fe
