#include "core/olap/assigner.h"

#include <algorithm>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/utf8.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/column/format.h"
#include "core/expr/cast.h"
#include "core/expr/json_text.h"

namespace trawl::olap {
namespace {

// Appends the value that text spells, or returns false.
class TextParser {
 public:
  TextParser(Type type, const TimeZone& zone)
      : type_(type),
        zone_(zone),
        min_(type.is_exact() ? type.min_value() : 0),
        max_(type.is_exact() ? type.max_value() : 0) {}

  bool Append(std::string_view text, ColumnBuilder& out) const {
    if (type_.physical() == Physical::kString) return AppendText(text, out);
    if (!text.empty() && (IsSpace(text.front()) || IsSpace(text.back()))) text = Trim(text);
    if (type_.is_floating()) {
      const std::optional<double> value = type_ == kFloat ? ParseFloating<float>(text) : ParseFloating<double>(text);
      if (value) out.Append(*value);
      return value.has_value();
    }
    const std::optional<Int128> value = type_.is_temporal() ? Temporal(text) : Exact(text);
    if (value) out.AppendInteger(*value);
    return value.has_value();
  }

 private:
  std::optional<Int128> Exact(std::string_view text) const {
    std::optional<Int128> value;
    if (type_.is_decimal()) {
      value = ParseDecimal(text, type_.scale);
    } else if (const std::optional<int64_t> integer = ParseInteger<int64_t>(text)) {
      value = *integer;
    } else if (type_ == kBoolean && (EqualsIgnoringCase(text, "true") || EqualsIgnoringCase(text, "false"))) {
      value = EqualsIgnoringCase(text, "true") ? 1 : 0;
    } else if (ParseDecimal(text, 0, Rounding::kFloor) == ParseDecimal(text, 0, Rounding::kCeiling)) {
      value = ParseDecimal(text, 0);
    }
    return value && *value >= min_ && *value <= max_ ? value : std::nullopt;
  }

  std::optional<Int128> Temporal(std::string_view text) const {
    const std::optional<ParsedDateTime> parsed = ParseDateTime(text);
    if (!parsed) return std::nullopt;
    const int64_t micros =
        parsed->utc_offset ? zone_.ToWallClock(parsed->micros - *parsed->utc_offset) : parsed->micros;
    if (!IsInDateRange(micros)) return std::nullopt;
    return type_ == kDate ? FloorDivide(micros, kMicrosPerDay) : TruncateFraction(micros, type_.scale);
  }

  bool AppendText(std::string_view text, ColumnBuilder& out) const {
    std::optional<std::string> value = type_.is_string() ? std::string(text) : CompactJson(text);
    if (value && type_.is_array()) value = Array(*value);
    if (value) out.AppendString(*value);
    return value.has_value();
  }

  std::optional<std::string> Array(std::string_view json) const {
    if (!json.starts_with('[')) return std::nullopt;
    const TextParser parser(type_.element(), zone_);
    ColumnBuilder elements(type_.element());
    for (const JsonMember& member : JsonMembers(json)) {
      const std::optional<std::string> text = UnquoteJson(member.value);
      if (!text) elements.AppendNull();
      if (text && !parser.Append(type_.element() == kJson ? member.value : *text, elements)) return std::nullopt;
    }
    const ArrayElements::Span all{0, elements.size()};
    return JoinArrays({elements.Finish(), {all}}).ValueAt(0).text();
  }

  const Type type_;
  const TimeZone& zone_;
  const Int128 min_;
  const Int128 max_;
};

}  // namespace

Assigner::Assigner(Type from, ColumnDef to, const TimeZone& zone) : to_(std::move(to)), zone_(zone) {
  if (from == to_.type) return;
  const Kernel direct = CastKernel(from, to_.type);
  // A cast of text is lenient, so text is parsed. A JSON string is unquoted first.
  parses_ = from.physical() == Physical::kString && !to_.type.is_string();
  if (!parses_) cast_ = direct;
  if (parses_ && from == kJson) cast_ = CastKernel(kJson, kString);
}

Column Assigner::Assign(const Column& values, const Reject& reject) const {
  Column assigned = cast_ ? Cast(values, reject) : values;
  if (parses_) assigned = Parse(assigned, reject);
  if (to_.type.is_string()) CheckStrings(assigned, reject);
  for (size_t row = 0; !to_.nullable && assigned.may_have_nulls() && row < assigned.size(); ++row) {
    if (assigned.IsNull(row)) reject(row, fmt::format("column '{}' cannot be NULL", to_.name));
  }
  return assigned;
}

std::string Assigner::Problem(const Column& values, size_t row, std::string_view cause) const {
  const std::string text = Printable(Abbreviate(ToText(values.ValueAt(row), values.type())));
  return fmt::format("the value '{}' of column '{}' {}", text, to_.name, cause);
}

Column Assigner::Cast(const Column& values, const Reject& reject) const {
  const auto whole = [&](const Column& some) -> std::optional<Column> {
    try {
      Column cast = cast_({&some, 1}, some.size());
      for (size_t row = 0; cast.may_have_nulls() && some.type() != kJson && row < some.size(); ++row) {
        if (cast.IsNull(row) && !some.IsNull(row)) return std::nullopt;
      }
      return cast;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kOutOfRange) throw;
      return std::nullopt;
    }
  };
  if (const std::optional<Column> cast = whole(values)) return *cast;
  ColumnBuilder result(to_.type);
  for (size_t row = 0; row < values.size(); ++row) {
    const std::optional<Column> one = whole(values.Take(SelectRange(row, row + 1)));
    if (!one) reject(row, Problem(values, row, "does not fit " + to_.TypeName()));
    one ? result.AppendColumn(*one) : result.AppendNull();
  }
  return result.Finish();
}

Column Assigner::Parse(const Column& texts, const Reject& reject) const {
  const TextParser parser(to_.type, zone_);
  const ColumnView<StringRef> view = texts.view<StringRef>();
  ColumnBuilder result(to_.type);
  result.Reserve(texts.size());
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!view.is_null(row) && parser.Append(view[row].view(), result)) continue;
    const std::string_view hint = to_.type.is_temporal() ? "; dates are written year first, as 2024-03-01" : "";
    if (!view.is_null(row)) reject(row, Problem(texts, row, fmt::format("is not a valid {}{}", to_.TypeName(), hint)));
    result.AppendNull();
  }
  return result.Finish();
}

void Assigner::CheckStrings(const Column& texts, const Reject& reject) const {
  const ColumnView<StringRef> view = texts.view<StringRef>();
  for (size_t row = 0; row < texts.size(); ++row) {
    const std::string_view text = view[row].view();
    if (!IsAscii(text) && !IsValidUtf8(text)) {
      reject(row, Problem(texts, row, "is not UTF-8 text"));
    } else if (to_.max_length > 0 && text.size() > to_.max_length && CountCharacters(text) > to_.max_length) {
      reject(row, Problem(texts, row, "is too long for " + to_.TypeName()));
    }
  }
}

Value Assigner::AssignLiteral(const Expr& literal, const ColumnDef& to, const TimeZone& zone) {
  const auto fail = [](size_t, const std::string& problem) { Fail(ErrorCode::kBadValue, "Bad value: {}", problem); };
  return Assigner(literal.type, to, zone).Assign(Column::Constant(literal.type, literal.value, 1), fail).ValueAt(0);
}

}  // namespace trawl::olap
