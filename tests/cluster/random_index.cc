#include "tests/cluster/random_index.h"

#include <absl/time/time.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace trawl::test {

using es::Json;

struct RandomIndices::Mapped {
  Json mapping;  // null if the index never has the field
  bool is_late = false;
  int odds_of_null = 4;
};

RandomIndices::RandomIndices(Dice& dice, const SearchServer& server, const std::string& prefix)
    : dice_(dice),
      server_(server),
      time_zone_(dice.Pick<std::string>({"UTC", "Etc/GMT+5", "America/St_Johns", "Europe/London"})) {
  kinds_ = {Kind::kInteger, Kind::kInteger, Kind::kFloating, Kind::kBoolean, Kind::kText, Kind::kText, Kind::kTime};
  server.DropAll(prefix);
  for (int index = dice.Below(2); index >= 0; --index) BuildIndex(prefix + std::to_string(index));
}

std::string RandomIndices::Columns() const {
  constexpr std::array kTypes = {"BIGINT", "DOUBLE", "BOOLEAN", "STRING", "DATETIME(3)"};
  size_t column = 0;
  return JoinWith(kinds_, ", ",
                  [&](Kind kind) { return fmt::format("f{} {}", column++, kTypes[static_cast<size_t>(kind)]); });
}

RandomIndices::Mapped RandomIndices::MapField(Kind kind) {
  static const std::array<std::vector<std::string>, 5> kMappings = {{
      {R"({"type":"long"})", R"({"type":"integer"})", R"({"type":"byte"})", R"({"type":"long","null_value":1})",
       R"({"type":"short","ignore_malformed":true})"},
      {R"({"type":"double"})", R"({"type":"double"})", R"({"type":"float"})",
       R"({"type":"scaled_float","scaling_factor":1})"},
      {R"({"type":"boolean"})"},
      {R"({"type":"keyword"})", R"({"type":"keyword","ignore_above":3})",
       R"({"type":"keyword","normalizer":"lowercase"})", R"({"type":"text"})",
       R"({"type":"text","fields":{"keyword":{"type":"keyword","ignore_above":3}}})",
       R"({"type":"text","fields":{"raw":{"type":"keyword"}}})"},
      {R"({"type":"date"})", R"({"type":"date_nanos"})", R"({"type":"date","format":"dd/MM/yyyy HH:mm:ss.SSS"})"},
  }};
  if (dice_.OneIn(15)) return {};
  Mapped mapped{Json::parse(dice_.Pick(kMappings[static_cast<size_t>(kind)])), dice_.OneIn(8),
                dice_.Pick<int>({2, 5, 1000})};
  if (mapped.mapping["type"] != "text" && dice_.OneIn(8))
    mapped.mapping[dice_.OneIn(2) ? "index" : "doc_values"] = false;
  return mapped;
}

std::pair<Cell, Json> RandomIndices::MakeValue(Kind kind, const Mapped& mapped) {
  const bool is_quoted = dice_.OneIn(5);
  if (kind == Kind::kInteger) {
    const int64_t number = dice_.Below(12) - 4;
    if (mapped.mapping.contains("ignore_malformed") && dice_.OneIn(6)) return {Cell(), "n/a"};
    return {number, is_quoted ? Json(fmt::format("{}.5", number)) : Json(number)};
  }
  if (kind == Kind::kFloating) {  // quarters, so that sums are exact in any order
    const double number = (dice_.Below(12) - 4) / 4.0;
    return {number, is_quoted ? Json(std::to_string(number)) : Json(number == 0 && dice_.OneIn(2) ? -0.0 : number)};
  }
  if (kind == Kind::kBoolean) {
    const bool truth = dice_.OneIn(2);
    return {int64_t{truth}, is_quoted ? Json(truth ? "true" : "false") : Json(truth)};
  }
  if (kind == Kind::kText) {
    std::string text;
    for (int i = dice_.Pick<int>({0, 1, 1, 2, 2, 3, 5}); i > 0; --i)
      text += dice_.Pick<std::string>({"a", "a", "b", "A", "é", "*", " "});
    return {text, text};
  }
  // Around the changes of the clocks in both zones, in the autumn of 2024.
  const absl::Time time = absl::FromUnixSeconds(dice_.Pick<int64_t>({1'729'990'800, 1'730'608'200})) +
                          absl::Minutes(dice_.Below(16) * 15 - 120) + absl::Hours(dice_.OneIn(4) ? 22 : 0) +
                          absl::Milliseconds(dice_.Below(2) * 500);
  absl::TimeZone zone;
  absl::LoadTimeZone(time_zone_, &zone);
  const std::string wall_clock = absl::FormatTime("%Y-%m-%d %H:%M:%E3S", time, zone);
  if (mapped.mapping.contains("format"))
    return {wall_clock, absl::FormatTime("%d/%m/%Y %H:%M:%E3S", time, absl::UTCTimeZone())};
  return {wall_clock, is_quoted ? Json(absl::ToUnixMillis(time))
                                : Json(absl::FormatTime("%Y-%m-%dT%H:%M:%E3S%Ez", time, absl::FixedTimeZone(7200)))};
}

Cell RandomIndices::AnyValue(size_t column) {
  return column == 0 ? int64_t{dice_.Below(rows_.size())} : MakeValue(kinds_[column], {Json::object()}).first;
}

void RandomIndices::Write(const std::string& index, const std::vector<Mapped>& fields, int first, int last) {
  rows_.resize(std::max<size_t>(rows_.size(), last + 1));
  server_.Load(index, first, last, [&](int id) {
    Json document = {{"f0", id}};
    ModelRow& row = rows_[id] = ModelRow(kinds_.size());
    row[0] = int64_t{id};
    for (size_t column = 1; column < kinds_.size(); ++column) {
      const std::string name = fmt::format("f{}", column);
      if (fields[column].mapping.is_null()) continue;
      if (!dice_.OneIn(fields[column].odds_of_null)) {
        std::tie(row[column], document[name]) = MakeValue(kinds_[column], fields[column]);
        if (dice_.OneIn(20)) document[name] = Json::array({document[name]});
      } else if (dice_.OneIn(2)) {
        document[name] = dice_.OneIn(2) ? Json() : Json::array();
      }
    }
    return document.dump();
  });
}

void RandomIndices::BuildIndex(const std::string& index) {
  std::vector<Mapped> fields = {{{{"type", "long"}}}};
  for (size_t column = 1; column < kinds_.size(); ++column) fields.push_back(MapField(kinds_[column]));
  const auto properties = [&](bool with_late) {
    Json all = Json::object();
    for (size_t column = 0; column < fields.size(); ++column) {
      if (fields[column].mapping.is_null() || (!with_late && fields[column].is_late)) continue;
      Json& mapping = all[fmt::format("f{}", column)] = fields[column].mapping;
      Json& keyword = mapping.contains("fields") ? mapping["fields"].front() : mapping;
      // A limit that is later raised, lowered or removed.
      if (!with_late && keyword["type"] == "keyword" && dice_.OneIn(2))
        keyword["ignore_above"] = dice_.Pick<int>({1, 2, 4});
    }
    return all;
  };
  const Json settings = {{"number_of_shards", 1 + dice_.Below(3)},
                         {"max_result_window", dice_.Pick<int>({15, 10'000})}};
  const Json created = {{"settings", settings}, {"mappings", {{"dynamic", false}, {"properties", properties(false)}}}};
  const Json extended = {{"dynamic", dice_.OneIn(2)}, {"properties", properties(true)}};
  description_ += fmt::format("{}: {}, then {}\n", index, created.dump(), extended.dump());

  const int first = static_cast<int>(rows_.size());
  const int count = dice_.Pick<int>({3, 20, 40});
  server_.Call("PUT", "/" + index, created.dump());
  Write(index, fields, first, first + count - 1);
  server_.Call("PUT", fmt::format("/{}/_mapping", index), extended.dump());
  Write(index, fields, first + count - dice_.Below(count), first + 2 * count);  // which also rewrites some
}

}  // namespace trawl::test
