#include "core/load/json_records.h"

#include <absl/container/flat_hash_map.h>
#include <simdjson.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "be/load/record_reader.h"
#include "core/base/text.h"
#include "core/column/decimal.h"

namespace trawl::be {
namespace {

namespace json = simdjson::ondemand;

class JsonRecords final : public RecordReader {
 public:
  JsonRecords(const load::TextScan& scan, load::Chunk& chunk) : scan_(scan), line_(chunk.first_line) {
    const size_t size = chunk.text.size();
    chunk.text.append(simdjson::SIMDJSON_PADDING, ' ');
    rest_ = std::string_view(chunk.text).substr(0, size);
    counted_to_ = rest_.data();
    for (size_t i = 0; i < scan.fields.size(); ++i) positions_[ToLower(scan.fields[i].name)] = i;
  }

  bool Next(Record& record) override {
    const std::optional<std::string_view> text = load::TakeJsonRecord(rest_, scan_.format.syntax, true);
    if (!text) return false;
    record.line = line_ += std::count(std::exchange(counted_to_, text->data()), text->data(), '\n');
    std::ranges::transform(scan_.fields, record.fields.begin(), &load::TextField::if_absent);
    try {
      record.problem = ReadObject(*text, record);
    } catch (const simdjson::simdjson_error& error) {
      record.problem =
          fmt::format("'{}' is not one JSON object: {}", Abbreviate(Trim(*text), 40),
                      text->starts_with('[') ? "for an array of rows, set strip_outer_array" : error.what());
    }
    return true;
  }

 private:
  // Returns the problem, if there is one.
  std::string_view ReadObject(std::string_view text, Record& record) {
    json::document document = parser_.iterate(text.data(), text.size(), text.size() + simdjson::SIMDJSON_PADDING);
    seen_.assign(scan_.fields.size(), false);
    for (json::field member : document.get_object()) {
      const std::string_view key = member.unescaped_key();
      auto position = positions_.find(absl::string_view(key.data(), key.size()));
      if (position == positions_.end()) position = positions_.find(ToLower(key));
      if (position == positions_.end()) continue;
      if (seen_[position->second]) return "the object has two keys for one column";
      seen_[position->second] = true;
      record.fields[position->second] = TextOf(member.value(), scan_.fields[position->second].target);
    }
    if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) return "something follows the object";
    return std::ranges::count(seen_, true) > 0 ? "" : "none of the object's keys is the name of a column";
  }

  static std::optional<std::string_view> TextOf(json::value value, Type target) {
    const json::json_type type = value.type();
    if (type == json::json_type::string && target != kJson) {
      const std::string_view text = value.get_string();
      return text.empty() && !target.is_string() ? std::nullopt : std::optional(text);
    }
    const std::string_view text = Trim(simdjson::to_json_string(value).value());
    const bool is_word = type == json::json_type::null || type == json::json_type::boolean;
    if (is_word ? text != "null" && text != "true" && text != "false"
                : type == json::json_type::number && !IsNumberText(text))
      throw simdjson::simdjson_error(simdjson::TAPE_ERROR);
    return text == "null" ? std::nullopt : std::optional(text);
  }

  const load::TextScan& scan_;
  absl::flat_hash_map<std::string, size_t> positions_;  // of the fields, by their names in lower case
  json::parser parser_;
  std::vector<bool> seen_;
  std::string_view rest_;
  const char* counted_to_;
  int64_t line_;  // at counted_to_
};

}  // namespace

std::unique_ptr<RecordReader> ReadJson(const load::TextScan& scan, load::Chunk& chunk) {
  return std::make_unique<JsonRecords>(scan, chunk);
}

}  // namespace trawl::be
