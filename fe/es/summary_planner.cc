#include "fe/es/summary_planner.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/time_zone.h"
#include "core/expr/build.h"

namespace trawl::fe {
namespace {

constexpr size_t kMaxKeys = 3;  // each doubles the size of the request

// Spans of wall-clock time that begin at `phase` and then every `length` microseconds; 0 for single values.
struct Grain {
  int64_t length = 0;
  int64_t phase = 0;
};

// The column under casts that lose nothing; null if there is none.
const Expr* TimeColumn(const Expr& expr) {
  if (expr.is_column()) return expr.type.id == TypeId::kDateTime ? &expr : nullptr;
  return expr.is_call("cast") && expr.type == kDateTimeMicros ? TimeColumn(*expr.children[0]) : nullptr;
}

int64_t GrainOfFormat(std::string_view format) {
  int64_t length = kMicrosPerDay;
  for (size_t at = format.find('%'); at != std::string_view::npos && at + 1 < format.size();
       at = format.find('%', at + 2)) {
    const auto is_one_of = [&](std::string_view specifiers) {
      return specifiers.find(format[at + 1]) != std::string_view::npos;
    };
    if (is_one_of("f")) return 0;
    if (is_one_of("SsTr")) length = kMicrosPerSecond;
    if (is_one_of("i")) length = std::min(length, kMicrosPerMinute);
    if (is_one_of("HhIklp")) length = std::min(length, kMicrosPerHour);
  }
  return length;
}

// Finds how finely some expressions look at each column.
class GrainFinder {
 public:
  explicit GrainFinder(const std::string& time_zone) : zone_name_(time_zone), zone_(TimeZone::Named(time_zone)) {}

  void Add(const Expr& expr) {
    if (expr.is_column()) return Refine(expr.column, {});
    if (AddTimeFunction(expr)) return;
    for (const ExprPtr& child : expr.children) Add(*child);
  }

  std::vector<es::Summary::Key> Keys() const {
    std::vector<es::Summary::Key> keys;
    for (auto [column, grain] : grains_) {
      if (grain.length > 0 && !zone_.fixed_offset()) {  // spans that every offset of the zone keeps in step with
        const int64_t now = std::time(nullptr) * kMicrosPerSecond;
        grain = {std::gcd(std::gcd(grain.length, kMicrosPerHour), zone_.ToWallClock(now) - now), 0};
      }
      const int64_t origin = grain.phase - zone_.fixed_offset().value_or(0);
      keys.push_back({column, grain.length / 1000,
                      grain.length > 0 ? (origin % grain.length + grain.length) % grain.length / 1000 : 0});
    }
    return keys;
  }

 private:
  void Refine(size_t column, Grain grain) {
    const auto [entry, is_new] = grains_.try_emplace(column, grain);
    Grain& known = entry->second;
    const bool is_single = known.length == 0 || grain.length == 0;
    known.length = is_single ? 0 : std::gcd(std::gcd(known.length, grain.length), known.phase - grain.phase);
  }

  // To cut off a fraction of a second, or to add whole days, keeps the times of one span together. How many days are
  // added may depend on columns too.
  const Expr* ColumnUnderShifts(const Expr& expr) {
    if (expr.is_call("cast") && expr.type.id == TypeId::kDateTime) return ColumnUnderShifts(*expr.children[0]);
    if (!expr.is_call("date_add") || expr.children[2]->value != Value::Text("day")) return TimeColumn(expr);
    Add(*expr.children[1]);
    return ColumnUnderShifts(*expr.children[0]);
  }

  bool AddTimeFunction(const Expr& call) {
    static const std::set<std::string, std::less<>> kByDay = {"year",      "quarter",    "month",  "week",
                                                              "yearweek",  "weekofyear", "day",    "weekday",
                                                              "dayofweek", "dayofyear",  "to_days"};
    if (call.kind != ExprKind::kCall || call.children.empty()) return false;
    if (call.is_call("div")) return AddEpochBuckets(call);
    if (call.is_call("floor") && call.children[0]->is_call("/") && call.children[1]->value == Value::Integer(0)) {
      return AddEpochBuckets(*call.children[0]);
    }
    const size_t position = call.is_call("date_trunc") ? 1 : 0;
    const Expr* column = ColumnUnderShifts(*call.children[position]);
    const Expr& other = *call.children[call.children.size() > 1 ? 1 - position : 0];
    if (column == nullptr || (call.children.size() > 1 && (!other.is_literal() || other.is_null()))) return false;
    int64_t length = 0;
    if (kByDay.contains(call.function) || (call.is_call("cast") && call.type == kDate)) length = kMicrosPerDay;
    if (call.is_call("hour")) length = kMicrosPerHour;
    if (call.is_call("minute")) length = kMicrosPerMinute;
    if (call.is_call("second")) length = kMicrosPerSecond;
    if (call.is_call("date_format")) length = GrainOfFormat(other.value.text());
    if (call.is_call("date_trunc"))
      length = SizeOfUnit(std::min(ParseTimeUnit(other.value.text()).value(), TimeUnit::kDay));
    if (length > 0) Refine(column->column, {length, 0});
    return length > 0;
  }

  // unix_timestamp(ts) DIV n, or floor(unix_timestamp(ts) / n)
  bool AddEpochBuckets(const Expr& division) {
    const Expr* seconds = division.children[0].get();
    if (seconds->is_call("cast") && seconds->type == kDouble) seconds = seconds->children[0].get();
    if (!seconds->is_call("unix_timestamp") || seconds->children[1]->value != Value::Text(zone_name_)) return false;
    const Expr* column = TimeColumn(*seconds->children[0]);
    const ExprPtr divisor = MakeCast(division.children[1], kInt);
    if (column == nullptr || !divisor->is_literal() || divisor->is_null() || divisor->value.integer() <= 0 ||
        !SameExpr(*MakeCast(divisor, division.children[1]->type), *division.children[1])) {
      return false;
    }
    Refine(column->column, {divisor->value.int64() * kMicrosPerSecond, zone_.fixed_offset().value_or(0)});
    return true;
  }

  const std::string zone_name_;
  const TimeZone zone_;
  std::map<size_t, Grain> grains_;
};

// The server has no least or greatest string.
bool IsMetric(const AggregateCall& call) {
  if (call.kind > AggregateKind::kMax) return false;
  return call.counts_rows() ||
         (call.argument->is_column() && (call.kind == AggregateKind::kCount || !call.argument->type.is_string()));
}

bool IgnoresRepeats(AggregateKind kind) {
  return kind == AggregateKind::kMin || kind == AggregateKind::kMax || kind == AggregateKind::kSketch;
}

class SummaryBuilder {
 public:
  SummaryBuilder(std::vector<es::Summary::Key> keys, const std::vector<ColumnDef>& columns) : columns_(columns) {
    for (const es::Summary::Key& key : keys) {
      plan_.outputs.push_back(MakeColumn(key.column, columns[key.column].type));
      plan_.columns.push_back(columns[key.column]);
    }
    plan_.summary.keys = std::move(keys);
  }

  SummaryPlan Build(const AggregateSpec& aggregate) && {
    for (const ExprPtr& key : aggregate.keys) plan_.remainder.keys.push_back(OverKeys(key));
    for (const AggregateCall& call : aggregate.calls)
      plan_.remainder.calls.push_back({MergingAggregate(call.kind), Partial(call)});
    return std::move(plan_);
  }

 private:
  ExprPtr OverKeys(const ExprPtr& expr) const {
    const std::vector<es::Summary::Key>& keys = plan_.summary.keys;
    return RenumberColumns(
        expr, [&](size_t column) { return std::ranges::find(keys, column, &es::Summary::Key::column) - keys.begin(); });
  }

  // A call's result for one of the server's groups.
  ExprPtr Partial(const AggregateCall& call) {
    if (IsMetric(call))
      return Metric(call.kind, call.counts_rows() ? std::nullopt : std::optional(call.argument->column));
    // The argument is the same for the whole group.
    ExprPtr value = OverKeys(call.argument);
    if (IgnoresRepeats(call.kind)) return value;
    const ExprPtr rows = Metric(AggregateKind::kCount, std::nullopt);
    if (call.kind == AggregateKind::kCount) return MakeCase({MakeCall("isnull", {value}), MakeInteger(0), rows});
    return MakeCall("*", {MakeCast(value, AggregateType(call.kind, value->type)), rows});
  }

  ExprPtr Metric(AggregateKind kind, std::optional<size_t> column) {
    ExprPtr alone = column ? MakeColumn(*column, columns_[*column].type) : MakeBoolean(true);
    const Type type = AggregateType(kind, alone->type);
    alone = MakeCast(kind == AggregateKind::kCount ? MakeNot(MakeCall("isnull", {alone})) : alone, type);
    const std::vector<es::Summary::Metric>& metrics = plan_.summary.metrics;
    const auto known = std::ranges::find_if(
        metrics, [&](const auto& metric) { return metric.kind == kind && metric.column == column; });
    const size_t position = plan_.summary.keys.size() + (known - metrics.begin());
    if (known == metrics.end()) {
      plan_.summary.metrics.push_back({kind, column});
      plan_.outputs.push_back(alone);
      plan_.columns.push_back(
          {fmt::format("{}({})", AggregateName(kind), column ? columns_[*column].name : "*"), type});
    }
    return MakeColumn(position, type);
  }

  const std::vector<ColumnDef>& columns_;
  SummaryPlan plan_;
};

}  // namespace

std::optional<SummaryPlan> PlanSummary(const AggregateSpec& aggregate, const std::vector<ColumnDef>& columns,
                                       const std::string& time_zone) {
  GrainFinder grains(time_zone);
  for (const ExprPtr& key : aggregate.keys) grains.Add(*key);
  for (const AggregateCall& call : aggregate.calls) {
    if (call.kind > AggregateKind::kMax && !IgnoresRepeats(call.kind)) return std::nullopt;
    if (!IsMetric(call)) grains.Add(*call.argument);
  }
  std::vector<es::Summary::Key> keys = grains.Keys();
  if (keys.size() > kMaxKeys) return std::nullopt;
  return SummaryBuilder(std::move(keys), columns).Build(aggregate);
}

}  // namespace trawl::fe
