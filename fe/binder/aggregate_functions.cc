#include "fe/binder/aggregate_functions.h"

#include "core/base/error.h"
#include "core/column/decimal.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"

namespace trawl::fe {
namespace {

using enum AggregateKind;
using OrderKey = AggregateUse::OrderKey;

ExprPtr State() { return MakeColumn(0, kString); }

ExprPtr AddOfValues(AggregateKind kind, const ExprPtr& value, const AggregateUse& use, const PartAdder& add,
                    const ExprPtr& finish = nullptr) {
  return add({kind, value, use.is_distinct ? ExprList{value} : ExprList(), finish});
}

ExprPtr AsNumber(const ExprPtr& value) {
  const Type type = NumericType(*value);
  return Coerce(value, type == kBoolean ? kTinyInt : type);
}

ExprPtr Ordered(const ExprPtr& value) {
  CheckHasOrder(value->type);
  return value;
}

ExprPtr UnlessNull(const ExprPtr& tested, const ExprPtr& value) {
  return MakeCase({MakeCall("isnull", {tested}), MakeNull(), value});
}

ExprPtr RecordOf(const ExprPtr& value, const std::vector<OrderKey>& order) {
  ExprList parts = {value};
  for (const OrderKey& key : order)
    parts.insert(parts.end(), {key.value, MakeBoolean(key.descending), MakeBoolean(key.nulls_first)});
  return MakeCall("$record", parts);
}

ExprPtr Count(const AggregateUse& use, const PartAdder& add) {
  if (use.is_distinct ? use.arguments.empty() : use.arguments.size() > 1) FailArgumentCount(use.function);
  return add({kCount, MakeAllPresent(use.arguments), use.is_distinct ? use.arguments : ExprList()});
}

ExprPtr CountIf(const AggregateUse& use, const PartAdder& add) {
  return AddOfValues(kCount, MakeCase({use.arguments[0], MakeBoolean(true), MakeNull()}), use, add);
}

ExprPtr Sum(const AggregateUse& use, const PartAdder& add) {
  return AddOfValues(kSum, AsNumber(use.arguments[0]), use, add);
}

ExprPtr Average(const AggregateUse& use, const PartAdder& add) {
  return MakeCall("/", {Sum(use, add), AddOfValues(kCount, AsNumber(use.arguments[0]), use, add)});
}

AggregateFunction Extreme(AggregateKind kind, ExprPtr (*prepare)(const ExprPtr&)) {
  return {{1}, [=](const AggregateUse& use, const PartAdder& add) { return add({kind, prepare(use.arguments[0])}); }};
}

// Of the rows that tie, every plan picks the same.
AggregateFunction ExtremeBy(AggregateKind kind) {
  return {{2}, [=](const AggregateUse& use, const PartAdder& add) {
            const ExprPtr& value = use.arguments[0];
            const ExprPtr key = Ordered(use.arguments[1]);
            return add({kind,
                        UnlessNull(key, RecordOf(value, {{key}})),
                        {},
                        MakeCall("$value_of", {State(), MakeNull(value->type)})});
          }};
}

AggregateFunction Spread(int64_t lost_degrees, bool takes_root) {
  return {{1}, [=](const AggregateUse& use, const PartAdder& add) {
            const ExprPtr variance = MakeCall("$variance", {State(), MakeInteger(lost_degrees)});
            return AddOfValues(kMoments, MakeCast(AsNumber(use.arguments[0]), kDouble), use, add,
                               takes_root ? MakeCall("sqrt", {variance}) : variance);
          }};
}

ExprPtr ApproximateCount(const AggregateUse& use, const PartAdder& add) {
  return add({kSketch,
              MakeCall("$hash", use.arguments),
              {},
              MakeCoalesce({MakeCall("$distinct_count", {State()}), MakeInteger(0)})});
}

// percentile_cont(x, p), percentile_cont(p) WITHIN GROUP (ORDER BY x), or median(x).
ExprPtr Percentile(const AggregateUse& use, const PartAdder& add) {
  constexpr Type kShare = Type::Decimal(kMaxInt64DecimalDigits, 16);
  const bool is_median = use.function == "median";
  if (!is_median && (use.order.empty() ? use.arguments.size() < 2 : use.arguments.size() + use.order.size() != 2))
    FailArgumentCount(use.function);
  const OrderKey key = use.order.empty() ? OrderKey{use.arguments[0]} : use.order[0];
  const ExprPtr share = MakeCast(is_median ? MakeNumber("0.5") : use.arguments[use.order.empty() ? 1 : 0], kShare);
  const Int128 whole = PowerOfTen(kShare.scale);
  if (!share->is_literal() || share->is_null() || share->value.integer() < 0 || share->value.integer() > whole) {
    Fail(ErrorCode::kBadArguments, "The fraction of {} must be a constant from 0 to 1", use.function);
  }
  const bool is_time = key.value->type.is_temporal();
  const ExprPtr value = is_time ? key.value : AsNumber(key.value);
  if (use.function == "percentile_disc") {
    return AddOfValues(
        kList, value, use, add,
        MakeCall("$percentile_disc", {State(), share, MakeBoolean(key.descending), MakeNull(value->type)}));
  }
  if (is_time) Fail(ErrorCode::kBadArguments, "{} takes numbers; for times, use percentile_disc", use.function);
  const ExprPtr ascending =
      key.descending ? MakeLiteral(kShare, Value::Integer(whole - share->value.integer())) : share;
  return AddOfValues(kList, MakeCast(value, kDouble), use, add, MakeCall("$percentile_cont", {State(), ascending}));
}

// DISTINCT values come sorted, as in MySQL. Records that differ only in their keys are still repeats.
ExprPtr RecordToList(const ExprPtr& value, const ExprPtr& unordered_key, const AggregateUse& use) {
  return RecordOf(value, use.is_distinct && use.order.empty() ? std::vector<OrderKey>{{unordered_key}} : use.order);
}

ExprPtr Joined(const ExprList& parts, const ExprPtr& separator, const AggregateUse& use, const PartAdder& add) {
  if (!separator->is_literal()) Fail(ErrorCode::kBadArguments, "The separator of {} must be a constant", use.function);
  const ExprPtr text = parts.size() == 1 ? MakeCast(parts[0], kString) : MakeCall("concat", parts);
  const ExprPtr key = parts.size() == 1 ? parts[0] : text;
  return AddOfValues(kList, UnlessNull(key, RecordToList(text, key, use)), use, add,
                     MakeCall("$joined", {State(), separator, MakeBoolean(use.is_distinct)}));
}

ExprPtr GroupConcat(const AggregateUse& use, const PartAdder& add) {
  return Joined(use.arguments, MakeString(use.separator), use, add);
}
ExprPtr StringAgg(const AggregateUse& use, const PartAdder& add) {
  return Joined({use.arguments[0]}, use.arguments[1], use, add);
}

ExprPtr ArrayAgg(const AggregateUse& use, const PartAdder& add) {
  const ExprPtr value = use.arguments[0]->type.is_array() ? MakeCast(use.arguments[0], kJson) : use.arguments[0];
  return AddOfValues(kList, RecordToList(value, value, use), use, add,
                     MakeCall("$values_of", {State(), MakeNull(value->type), MakeBoolean(use.is_distinct)}));
}

ExprPtr JsonArrayAgg(const AggregateUse& use, const PartAdder& add) { return MakeCast(ArrayAgg(use, add), kJson); }

}  // namespace

const std::map<std::string, AggregateFunction, std::less<>>& AggregateFunctions() {
  const auto as_boolean = [](const ExprPtr& value) { return Coerce(value, kBoolean); };
  static const std::map<std::string, AggregateFunction, std::less<>> kFunctions = {
      {"any_value", Extreme(kMin, [](const ExprPtr& value) { return value; })},
      {"approx_count_distinct", {{1}, ApproximateCount}},
      {"array_agg", {{1}, ArrayAgg, true}},
      {"avg", {{1}, Average}},
      {"bool_and", Extreme(kMin, as_boolean)},
      {"bool_or", Extreme(kMax, as_boolean)},
      {"count", {{0, Arity::kAny}, Count}},
      {"count_if", {{1}, CountIf}},
      {"group_concat", {{1, Arity::kAny}, GroupConcat, true}},
      {"json_arrayagg", {{1}, JsonArrayAgg, true}},
      {"max", Extreme(kMax, Ordered)},
      {"max_by", ExtremeBy(kMax)},
      {"median", {{1}, Percentile}},
      {"min", Extreme(kMin, Ordered)},
      {"min_by", ExtremeBy(kMin)},
      {"ndv", {{1}, ApproximateCount}},
      {"percentile_approx", {{2, 3}, Percentile}},
      {"percentile_cont", {{1, 2}, Percentile, true}},
      {"percentile_disc", {{1, 2}, Percentile, true}},
      {"std", Spread(0, true)},
      {"stddev", Spread(0, true)},
      {"stddev_pop", Spread(0, true)},
      {"stddev_samp", Spread(1, true)},
      {"string_agg", {{2}, StringAgg, true}},
      {"sum", {{1}, Sum}},
      {"var_pop", Spread(0, false)},
      {"var_samp", Spread(1, false)},
      {"variance", Spread(0, false)},
      {"variance_pop", Spread(0, false)},
      {"variance_samp", Spread(1, false)},
  };
  return kFunctions;
}

ExprPtr ExpandAggregate(const AggregateUse& use, const PartAdder& add) {
  const AggregateFunction& function = AggregateFunctions().at(use.function);
  if (!function.arity.Allows(use.arguments.size())) FailArgumentCount(use.function);
  if (!function.takes_order && !use.order.empty()) Fail(ErrorCode::kSyntax, "{} takes no ORDER BY", use.function);
  for (const OrderKey& key : use.order) CheckHasOrder(key.value->type);
  return function.expand(use, add);
}

}  // namespace trawl::fe
