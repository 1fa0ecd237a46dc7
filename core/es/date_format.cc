#include "core/es/date_format.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/column/time_zone.h"

namespace trawl::es {
namespace {

// Whether all that the format accepts is year, month, day and so on in ISO order, with separators.
bool IsIsoLike(std::string_view format) {
  constexpr auto kNamed = std::to_array<std::string_view>(
      {"strict_date", "strict_date_time", "strict_date_time_no_millis", "strict_date_hour_minute_second",
       "strict_date_hour_minute_second_millis", "strict_date_hour_minute_second_fraction", "yyyy-MM-dd", "yyyy/MM/dd"});
  constexpr auto kTimes = std::to_array<std::string_view>({"HH:mm", "HH:mm:ss", "HH:mm:ss.SSS", "HH:mm:ss.SSSSSS"});
  if (std::ranges::count(kNamed, format) > 0) return true;
  for (const std::string_view date : {"yyyy-MM-dd ", "yyyy-MM-dd'T'", "yyyy/MM/dd "}) {
    if (format.starts_with(date)) return std::ranges::count(kTimes, format.substr(date.size())) > 0;
  }
  return false;
}

// The forms of strict_date_optional_time that ParseDateTime does not know: 2024, 2024-03, a final T, a named zone.
std::optional<int64_t> ParseRareIso(std::string_view text) {
  constexpr std::string_view kStartOfYear = "0000-01-01";
  if (text.ends_with('T') && text.size() <= kStartOfYear.size() + 1) text.remove_suffix(1);
  const auto* zone_name = std::find_if(text.begin() + std::min<size_t>(text.size(), 11), text.end(), IsLetter);
  const std::string_view name(zone_name, text.end());
  std::string local(text.begin(), zone_name);
  if (local.size() == 4 || local.size() == 7) local += kStartOfYear.substr(local.size());
  const std::optional<TimeZone> zone = name.empty() ? TimeZone() : TimeZone::Find(name);
  const std::optional<ParsedDateTime> parsed = ParseDateTime(local);
  return parsed && zone && !parsed->utc_offset ? std::optional(zone->ToInstants(parsed->micros).first) : std::nullopt;
}

}  // namespace

DateSyntax SyntaxOfFormat(std::string_view format) {
  bool takes_year = false;
  bool takes_millis = false;
  for (const std::string_view choice : Split(format, "||")) {
    if (choice == "strict_date_optional_time" || choice == "strict_date_optional_time_nanos") {
      takes_year |= !takes_millis;
    } else if (choice == "epoch_millis") {
      takes_millis = true;
    } else if (!IsIsoLike(choice)) {  // epoch_second too: OpenSearch reads -1.5 seconds as -0.5
      return DateSyntax::kServerOnly;
    }
  }

  return takes_year ? DateSyntax::kIsoOrYearOrMillis : DateSyntax::kIsoOrMillis;
}

std::optional<int64_t> ParseSourceDate(std::string_view text, DateSyntax syntax) {
  const bool has_separator = text.size() > 4 && (text[4] == '-' || text[4] == '/');
  if (has_separator) {
    const std::optional<ParsedDateTime> parsed = ParseDateTime(text);
    return parsed ? parsed->micros - parsed->utc_offset.value_or(0) : ParseRareIso(text);
  }
  if (syntax == DateSyntax::kIsoOrYearOrMillis) {
    if (text.size() == 4 && ParseInteger<unsigned>(text)) return ParseRareIso(text);
    // With a sign, up to nine digits are still a year to the server, and one that no DATETIME holds.
    const bool is_signed = text.starts_with('-') || text.starts_with('+');
    if (is_signed && text.size() >= 5 && text.size() <= 10 && ParseInteger<unsigned>(text.substr(1)))
      return std::nullopt;
  }

  const std::optional<Int128> micros = ParseDecimal(text, 3, Rounding::kFloor);
  return micros && Magnitude(*micros) <= INT64_MAX / 2 ? std::optional(static_cast<int64_t>(*micros)) : std::nullopt;
}

}  // namespace trawl::es
