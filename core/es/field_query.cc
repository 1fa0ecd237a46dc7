#include "core/es/field_query.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cmath>

#include "core/base/utf8.h"
#include "core/column/datetime.h"
#include "core/column/decimal.h"
#include "core/expr/like_pattern.h"
#include "core/expr/monotone.h"

namespace trawl::es {
namespace {

// Lucene compiles ranges and wildcards to automata, and refuses large ones.
constexpr size_t kMaxAutomatonBytes = 200;
constexpr size_t kMaxSingleWildcardsAfterRun = 4;
constexpr size_t kMaxRangesInList = 200;

Int128 CeilDivide(Int128 value, Int128 divisor) { return DivideRounding(value, divisor, Rounding::kCeiling); }

Json IntegerJson(Int128 value) {
  return value < 0 ? Json(static_cast<int64_t>(value)) : Json(static_cast<uint64_t>(value));
}

bool IsIpAddress(const Value& value) {
  in6_addr address{};
  const char* text = value.text().c_str();
  return value.text() == text && (inet_pton(AF_INET, text, &address) == 1 || inet_pton(AF_INET6, text, &address) == 1);
}

bool FitsAutomaton(std::string_view text) { return text.size() <= kMaxAutomatonBytes && IsValidUtf8(text); }

}  // namespace

FieldQuery::FieldQuery(const Field& field, ExprPtr operand, const TimeZone& zone, int64_t max_terms,
                       ServerVersion server)
    : field_(field),
      operand_(std::move(operand)),
      column_type_(MonotoneColumn(*operand_)->type),
      zone_(zone),
      max_terms_(max_terms),
      server_(server) {}

std::optional<Int128> FieldQuery::FirstReaching(const Value& value, bool strictly) const {
  if (column_type_ != kDouble) return FirstValueReaching(operand_, value, strictly);
  // An integer field under a DOUBLE column, as when a pattern's types were widened.
  if (std::abs(value.floating()) >= 0x1p53) return std::nullopt;
  return static_cast<Int128>(strictly ? std::floor(value.floating()) + 1 : std::ceil(value.floating()));
}

std::optional<FieldQuery::Interval> FieldQuery::IntervalOf(const std::optional<Bound>& low,
                                                           const std::optional<Bound>& high) const {
  Interval interval;
  if (low) interval.begin = FirstReaching(low->value, !low->is_inclusive);
  if (high) interval.end = FirstReaching(high->value, high->is_inclusive);
  if ((low && !interval.begin) || (high && !interval.end)) return std::nullopt;
  return interval;
}

// Servers reject numbers outside the field's type, so both ends are brought inside it.
FieldQuery::Interval FieldQuery::ToIndexedIntegers(const Interval& interval) const {
  const bool is_unsigned = field_.mapping_type == "unsigned_long";
  const Int128 min = is_unsigned ? 0 : field_.type.min_value();
  const Int128 past_max = (is_unsigned ? UINT64_MAX : field_.type.max_value()) + 1;
  const auto convert = [&](std::optional<Int128> end, Int128 otherwise) {
    return end ? std::clamp(CeilDivide(*end, PowerOfTen(column_type_.scale)), min, past_max) : otherwise;
  };
  return {convert(interval.begin, min), convert(interval.end, past_max)};
}

Json FieldQuery::IntegerRange(const Interval& indexed) const {
  const Interval all = ToIndexedIntegers({});
  if (*indexed.begin >= *indexed.end) return MatchNone();
  Json bounds = Json::object();
  if (indexed.begin != all.begin) bounds["gte"] = IntegerJson(*indexed.begin);
  if (indexed.end != all.end) bounds["lte"] = IntegerJson(*indexed.end - 1);
  if (bounds.empty()) return Exists(field_.indexed_as);
  if (field_.kind == FieldKind::kBoolean) return OnField("term", field_.indexed_as, *indexed.begin == 1);
  return OnField("range", field_.indexed_as, std::move(bounds));
}

// Uses `gte` and `lt` alone: the server rounds `gt` and `lte` up.
FieldMatch FieldQuery::DateRange(const Interval& interval) const {
  const bool has_nanos = field_.type == kDateTimeMicros;
  FieldMatch match;
  const auto instant = [&](Int128 value, bool is_begin) -> Int128 {
    // The column cuts what is finer than its type, so a bound inside one of its steps belongs to the next.
    const Int128 step = PowerOfTen(kMaxFractionDigits - column_type_.scale);
    const Int128 wall_clock = column_type_ == kDate ? value * kMicrosPerDay : CeilDivide(value, step) * step;
    const TimeZone::Instants instants = zone_.ToInstants(static_cast<int64_t>(wall_clock));
    match.is_wider |= instants.first != instants.last;
    const int64_t micros = is_begin ? instants.first : instants.last;
    if (micros < 0 && micros % kMicrosPerSecond != 0 && !has_nanos && !server_.parses_negative_millis()) {
      match.is_wider = true;
      return DivideRounding(micros, kMicrosPerSecond, is_begin ? Rounding::kFloor : Rounding::kCeiling) *
             kMicrosPerSecond;
    }
    return has_nanos ? std::clamp<Int128>(micros, 0, INT64_MAX / 1000) : CeilDivide(micros, 1000) * 1000;
  };
  const auto millis = [](Int128 micros) {
    std::string text;
    AppendDecimal(micros, 3, text);
    return micros % 1000 == 0 ? IntegerJson(micros / 1000) : Json(text);
  };
  Json bounds = {{"format", "epoch_millis"}};
  if (interval.begin) bounds["gte"] = millis(instant(*interval.begin, true));
  if (interval.end) bounds["lt"] = millis(instant(*interval.end, false));
  match.query = OnField("range", field_.indexed_as, std::move(bounds));
  return match;
}

// The server holds -0.0 to be less than 0.0.
Json FieldQuery::FloatingRange(const std::optional<Bound>& low, const std::optional<Bound>& high) const {
  Json bounds = Json::object();
  const auto add = [&](const Bound& bound, const char* name, bool is_below_zero) {
    bounds[name] = bound.value.floating() != 0 ? bound.value.floating() : is_below_zero ? -0.0 : 0.0;
  };
  if (low) add(*low, low->is_inclusive ? "gte" : "gt", low->is_inclusive);
  if (high) add(*high, high->is_inclusive ? "lte" : "lt", !high->is_inclusive);
  return OnField("range", field_.indexed_as, std::move(bounds));
}

std::optional<FieldMatch> FieldQuery::Between(const std::optional<Bound>& low, const std::optional<Bound>& high) const {
  if (field_.kind == FieldKind::kFloating) return FieldMatch{FloatingRange(low, high)};
  if (field_.kind == FieldKind::kString) {
    if ((low && !FitsAutomaton(low->value.text())) || (high && !FitsAutomaton(high->value.text()))) return std::nullopt;
    Json bounds = Json::object();
    if (low) bounds[low->is_inclusive ? "gte" : "gt"] = low->value.text();
    if (high) bounds[high->is_inclusive ? "lte" : "lt"] = high->value.text();
    return FieldMatch{OnField("range", field_.indexed_as, std::move(bounds))};
  }
  const std::optional<Interval> interval = IntervalOf(low, high);
  if (!interval) return std::nullopt;
  return field_.kind == FieldKind::kDate ? DateRange(*interval)
                                         : FieldMatch{IntegerRange(ToIndexedIntegers(*interval))};
}

// Returns false if the value is not a few terms.
bool FieldQuery::AppendTerms(const Value& value, std::vector<Json>& terms) const {
  if (field_.kind == FieldKind::kString || field_.kind == FieldKind::kId) {
    if (IsValidUtf8(value.text())) terms.emplace_back(value.text());
    return true;
  }
  if (field_.kind == FieldKind::kFloating) {
    terms.emplace_back(value.floating());
    if (value.floating() == 0) terms.emplace_back(-value.floating());
    return true;
  }
  if (field_.kind != FieldKind::kInteger || field_.mapping_type == "unsigned_long") return false;
  const std::optional<Interval> interval = IntervalOf(Bound{value, true}, Bound{value, true});
  if (!interval) return false;
  const Interval indexed = ToIndexedIntegers(*interval);
  if (*indexed.end - *indexed.begin == 1) terms.push_back(IntegerJson(*indexed.begin));
  return *indexed.end - *indexed.begin <= 1;
}

std::optional<FieldMatch> FieldQuery::OneOf(std::span<const Value> values) const {
  if (!operand_->is_column() && values.size() > kMaxRangesInList) return std::nullopt;
  // The server rejects what is no address, and takes 10.0.0.0/8 for a whole network.
  if (field_.mapping_type == "ip" && field_.is_approximate && !std::ranges::all_of(values, IsIpAddress))
    return std::nullopt;
  std::vector<Json> choices;
  std::vector<Json> terms;
  bool is_wider = false;
  for (const Value& value : values) {
    if (AppendTerms(value, terms)) continue;
    std::optional<FieldMatch> range = Between(Bound{value, true}, Bound{value, true});
    if (!range || choices.size() >= kMaxRangesInList) return std::nullopt;
    choices.push_back(std::move(range->query));
    is_wider |= range->is_wider;
  }
  if (field_.kind == FieldKind::kId) std::erase(terms, "");  // which the server rejects, and no document has
  for (auto first = terms.begin(); first != terms.end();) {
    const auto last = first + std::min(max_terms_, terms.end() - first);
    const std::string name = field_.kind == FieldKind::kId ? "_id" : field_.indexed_as;
    choices.push_back(terms.size() == 1 ? OnField("term", name, *first)
                                        : OnField("terms", name, std::vector(first, last)));
    first = last;
  }
  const size_t clauses = choices.size();
  return FieldMatch{AnyOf(std::move(choices)), is_wider, clauses};
}

std::optional<FieldMatch> FieldQuery::Like(std::string_view pattern) const {
  if (!FitsAutomaton(pattern)) return std::nullopt;
  const LikePattern parsed(pattern);
  const std::vector<LikePattern::Part>& parts = parsed.parts();
  if (parts.size() == 2 && parts[0].kind == LikePattern::Kind::kText && parts[1].kind == LikePattern::Kind::kAnyRun) {
    return FieldMatch{OnField("prefix", field_.indexed_as, parts[0].text)};
  }
  std::string wildcard;
  bool is_after_run = false;
  size_t singles_after_run = 0;
  for (const LikePattern::Part& part : parts) {
    is_after_run |= part.kind == LikePattern::Kind::kAnyRun;
    singles_after_run += is_after_run && part.kind == LikePattern::Kind::kOneCharacter ? 1 : 0;
    if (part.kind != LikePattern::Kind::kText) wildcard += part.kind == LikePattern::Kind::kAnyRun ? '*' : '?';
    for (const char c : part.text) {
      if (c == '*' || c == '?' || c == '\\') wildcard += '\\';
      wildcard += c;
    }
  }
  if (singles_after_run > kMaxSingleWildcardsAfterRun || wildcard.empty()) return std::nullopt;
  return FieldMatch{OnField("wildcard", field_.indexed_as, wildcard)};
}

}  // namespace trawl::es
