#include "be/es/field_writer.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/column/format.h"
#include "core/es/date_format.h"

namespace trawl::be {

using es::FieldKind;

FieldWriter::FieldWriter(ColumnDef column, es::Field field, const TimeZone& zone)
    : column_(std::move(column)),
      field_(std::move(field)),
      zone_(zone),
      type_(column_.type.element()),
      is_plain_integer_(type_.is_integer() && type_.physical() == Physical::kInt64),
      is_plain_text_(type_.is_string() && column_.max_length == 0),
      values_(type_) {
  if (type_.is_exact()) {
    min_ = type_.min_value();
    max_ = type_.max_value();
  }
}

void FieldWriter::FailToFit(std::string_view value) const {
  throw Error(ErrorCode::kBadValue,
              fmt::format("Column {} is {}, which cannot hold the value '{}'", column_.name, column_.TypeName(),
                          Abbreviate(value)),
              column_.name);
}

void FieldWriter::AddToken(std::string_view text, bool is_quoted) {
  if (field_.kind == FieldKind::kString || (field_.kind == FieldKind::kDate && type_.is_string())) return AddText(text);
  // The server skips a malformed value only if told to. Otherwise the value is older than the mapping.
  if (!CoerceToken(text, is_quoted) && !field_.ignores_malformed) FailToFit(text);
}

// Returns false if the mapping would not take the token.
bool FieldWriter::CoerceToken(std::string_view text, bool is_quoted) {
  if (field_.kind == FieldKind::kBoolean) {
    const bool is_valid = text == "true" || text == "false" || text.empty();
    if (is_valid) AddBoolean(text == "true");
    return is_valid;
  }
  if (field_.kind == FieldKind::kDate) {
    const std::optional<int64_t> micros = es::ParseSourceDate(text, field_.date_syntax);
    if (micros) AddInstant(field_.type == kDateTimeMicros ? *micros : FloorDivide(*micros, 1000) * 1000);
    return micros.has_value();
  }
  if (is_quoted && (text.empty() || !field_.coerces)) return text.empty();
  if (field_.kind == FieldKind::kFloating) {
    text = Trim(text);
    const std::optional<double> value =
        field_.type == kFloat ? ParseFloating<float>(text) : ParseFloating<double>(text);
    if (value) type_ == field_.type ? values_.Append(*value) : ConvertText(text);
    return value.has_value();
  }
  std::optional<Int128> value = ParseInteger<int64_t>(text);
  if (!value) {
    // The server goes by way of a double, but for an unsigned_long, and for a long in quotes.
    const bool is_exact = field_.type == kLargeInt || (field_.type == kBigInt && is_quoted);
    const std::optional<double> rounded = is_exact ? std::nullopt : ParseFloating<double>(Trim(text));
    value = rounded && std::abs(*rounded) < 0x1p63 ? static_cast<int64_t>(*rounded)
                                                   : ParseDecimal(Trim(text), 0, Rounding::kTowardZero);
    if (!field_.coerces && ParseDecimal(text, 0, Rounding::kFloor) != ParseDecimal(text, 0, Rounding::kCeiling))
      return false;
  }
  if (value && field_.ignores_malformed) {
    const bool is_unsigned = field_.type == kLargeInt;
    if (*value < (is_unsigned ? 0 : field_.type.min_value())) return false;
    if (*value > (is_unsigned ? UINT64_MAX : field_.type.max_value())) return false;
  }
  if (value) AddInteger(*value);
  return value.has_value();
}

void FieldWriter::AddServerToken(std::string_view text) {
  if (field_.kind != FieldKind::kDate) {
    const bool is_text = field_.kind == FieldKind::kString || field_.kind == FieldKind::kJson;
    return is_text ? AddText(text) : AddToken(text, false);
  }
  const std::optional<int64_t> micros = es::ParseSourceDate(text, es::DateSyntax::kIsoOrMillis);
  micros ? AddInstant(*micros) : FailToFit(text);
}

void FieldWriter::AddJson(std::string_view json, bool is_fragment) {
  if (json == "null" || json == "[]") return;
  const bool is_unmapped = field_.mapping_type.empty();
  if (json[0] == '[' && (column_.type.is_array() || (is_unmapped && type_ != kJson))) {
    for (const JsonMember& element : JsonMembers(json)) AddJson(element.value);
  } else if (type_ == kJson) {
    if (is_fragment) fragment_at_ = ended_;
    values_.AppendString(json);
  } else {
    AddText(UnquoteJson(json).value());
  }
}

void FieldWriter::AddBoolean(bool value) {
  if (type_.physical() != Physical::kString) return AddInteger(value ? 1 : 0);
  const std::string_view text = value ? "true" : "false";
  type_ == kJson ? values_.AppendString(text) : AddText(text);
}

void FieldWriter::ConvertInteger(Int128 value) {
  const std::optional<Int128> scaled = type_.is_exact() ? Rescale(value, 0, type_.scale) : std::nullopt;
  if (scaled && *scaled >= min_ && *scaled <= max_) return values_.AppendInteger(*scaled);
  if (type_ == kDouble) return values_.Append(static_cast<double>(value));
  const std::string text = fmt::format("{}", value);
  if (type_.is_temporal()) FailToFit(text);
  type_ == kJson ? values_.AppendString(text) : ConvertText(text);
}

void FieldWriter::AddFloating(double value) {
  if (type_ == field_.type) return values_.Append(type_ == kFloat ? double{static_cast<float>(value)} : value);
  std::string text;
  AppendFloating(value, field_.type, text);
  type_ == kJson ? values_.AppendString(text) : ConvertText(text);
}

void FieldWriter::AddInstant(int64_t micros) {
  if (type_.is_numeric()) return AddInteger(FloorDivide(micros, 1000));
  const int64_t wall_clock =
      zone_.ToWallClock(std::clamp(micros, INT64_MIN / 2, INT64_MAX / 2));  // with room for the offset
  if (!IsInDateRange(wall_clock)) FailToFit(fmt::format("{} ms after 1970", micros / 1000));
  AddWallClock(wall_clock);
}

void FieldWriter::AddWallClock(int64_t micros) {
  if (type_ == kDate) return values_.Append(FloorDivide(micros, kMicrosPerDay));
  if (type_.is_temporal()) {
    const bool is_fine_enough = field_.kind == FieldKind::kDate && type_.scale >= field_.type.scale;
    return values_.Append(is_fine_enough ? micros : TruncateFraction(micros, type_.scale));
  }
  std::string text;
  AppendDateTime(micros, field_.type.scale, text);
  AddText(text);
}

void FieldWriter::ConvertText(std::string_view text) {
  if (type_.is_string()) {
    const size_t limit = column_.max_length;
    if (limit > 0 && text.size() > limit && CountCharacters(text) > limit) FailToFit(text);
    return values_.AppendString(text);
  }
  if (type_ == kJson) {
    std::string json;
    AppendJsonString(text, json);
    return values_.AppendString(json);
  }
  const std::string_view trimmed = Trim(text);
  if (trimmed.empty()) return;  // as in a number field, it is NULL
  if (type_.is_temporal()) {
    const std::optional<ParsedDateTime> parsed = ParseDateTime(trimmed);
    if (!parsed) FailToFit(text);
    return parsed->utc_offset ? AddInstant(parsed->micros - *parsed->utc_offset) : AddWallClock(parsed->micros);
  }
  if (type_.is_floating()) {
    const std::optional<double> value =
        type_ == kFloat ? ParseFloating<float>(trimmed) : ParseFloating<double>(trimmed);
    return value ? values_.Append(*value) : FailToFit(text);
  }
  if (type_ == kBoolean && (trimmed == "true" || trimmed == "false")) return values_.AppendInteger(trimmed == "true");
  const std::optional<Int128> value =
      ParseDecimal(trimmed, type_.scale, type_.is_decimal() ? Rounding::kHalfAwayFromZero : Rounding::kFloor);
  const bool loses_fraction = type_.is_integer() && value != ParseDecimal(trimmed, 0, Rounding::kCeiling);
  if (!value || *value < min_ || *value > max_ || loses_fraction) FailToFit(text);
  values_.AppendInteger(*value);
}

void FieldWriter::EndUnusualDocument() {
  const size_t count = values_.size() - ended_;
  if (count == 0 && !column_.nullable) {
    throw Error(ErrorCode::kNullInNotNull, fmt::format("Column {} is NOT NULL, but has no value", column_.name),
                column_.name);
  }
  if (column_.type.is_array()) {
    arrays_.rows.push_back(count > 0 ? std::optional(ArrayElements::Span{ended_, values_.size()}) : std::nullopt);
  } else if (count == 0) {
    values_.AppendNull();
  } else if (type_ == kJson) {
    JoinJsonParts();
  } else {
    const bool is_one_value = WithPhysical(type_, [&]<typename T> {
      const T* first = values_.view<T>().values + ended_;
      return std::all_of(first, first + count, [&](const T& value) { return value == *first; });
    });
    if (!is_one_value) {
      throw Error(ErrorCode::kSeveralValues,
                  fmt::format("Column {} must be declared ARRAY<{}>, as it has several values", column_.name,
                              ToUpper(type_.ToString())),
                  column_.name);
    }
    values_.GrowTo(ended_ + 1);
  }
  ended_ = values_.size();
}

// Dotted keys spread one object over several parts. An array of objects above the field gives it several values.
void FieldWriter::JoinJsonParts() {
  const std::span parts(values_.view<StringRef>().values + ended_, values_.size() - ended_);
  const bool is_one_object =
      fragment_at_ == ended_ && std::ranges::all_of(parts, [](const StringRef& part) { return part.view()[0] == '{'; });
  std::string joined;
  for (const StringRef& part : parts) {
    const std::string_view inside = is_one_object ? part.view().substr(1, part.size() - 2) : part.view();
    if (!inside.empty()) joined.append(joined.empty() ? "" : ",").append(inside);
  }
  values_.GrowTo(ended_);
  values_.AppendString(is_one_object ? fmt::format("{{{}}}", joined) : fmt::format("[{}]", joined));
}

Column FieldWriter::Finish() {
  ended_ = 0;
  fragment_at_ = SIZE_MAX;
  Column values = values_.Finish();
  values_.Reserve(values.size());  // the next batch is mostly as large
  if (!column_.type.is_array()) return values;
  arrays_.elements = std::move(values);
  return JoinArrays(std::exchange(arrays_, {}));
}

}  // namespace trawl::be
