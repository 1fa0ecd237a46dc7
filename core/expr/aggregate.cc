#include "core/expr/aggregate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/expr/aggregates/states.h"
#include "core/expr/function.h"

namespace trawl {
namespace {

struct FloatingSumRule;

// From so many, doubles are added in any order, so that one addition need not wait for the last.
constexpr size_t kManyRows = 1024;

// Folds each group's values into a state with `Rule`, which has:
//   Add(State&, const In&, bool is_first)  and  Emit(const State&, bool saw_any, ColumnBuilder&)
template <typename In, typename State, typename Rule>
class Folder final : public Accumulator {
 public:
  Folder(Type result, Rule rule) : result_(result), rule_(std::move(rule)) {}

  void GrowTo(size_t groups) override {
    states_.resize(groups, State());
    saw_any_.resize(groups, false);
  }

  void Update(const Column& values, std::span<const RowIndex> groups) override {
    const ColumnView<In> view = values.view<In>();
    const size_t rows = values.size();
    if (groups.size() < rows) {
      const RowIndex group = groups.empty() ? 0 : groups[0];
      if constexpr (requires { rule_.AddPresent(states_[0], rows); }) {
        if (!values.may_have_nulls()) return rule_.AddPresent(states_[group], rows);
      }
      if constexpr (std::is_same_v<Rule, FloatingSumRule>) {
        if (values.is_flat() && rows >= kManyRows && !values.may_have_nulls()) {
          saw_any_[group] = true;
          return rule_.Add(states_[group], std::reduce(view.values, view.values + rows), false);
        }
      }
      State state = states_[group];  // locals, so that they stay in registers
      bool saw_any = saw_any_[group];
      view.ForEachPresent(rows,
                          [&](size_t, const In& value) { rule_.Add(state, value, !std::exchange(saw_any, true)); });
      states_[group] = state;
      saw_any_[group] = saw_any;
      return;
    }
    view.ForEachPresent(
        rows, [this, groups, states = states_.data(), saw_any = saw_any_.data()](size_t row, const In& value) {
          const RowIndex group = groups[row];
          rule_.Add(states[group], value, !kIsCount && !std::exchange(saw_any[group], true));
        });
  }

  Column Finish() override {
    ColumnBuilder result(result_);
    result.Reserve(states_.size());
    for (size_t group = 0; group < states_.size(); ++group) rule_.Emit(states_[group], saw_any_[group], result);
    return result.Finish();
  }

 private:
  static constexpr bool kIsCount = requires { Rule::kHasValueForNoRows; };

  Type result_;
  Rule rule_;
  Buffer<State> states_;
  Buffer<bool> saw_any_;
};

template <bool kAddsValues>
struct CountRule {
  static constexpr bool kHasValueForNoRows = true;

  template <typename In>
  static void Add(int64_t& count, In value, bool) {
    count += kAddsValues ? value : 1;
  }
  static void AddPresent(int64_t& count, size_t rows) requires(!kAddsValues) { count += static_cast<int64_t>(rows); }
  static void Emit(int64_t count, bool, ColumnBuilder& out) { out.Append(count); }
};

struct ExactSumRule {
  Type type;

  static void Add(Int128& sum, int64_t value, bool) { sum += value; }  // 2^64 rows could not overflow it
  void Add(Int128& sum, Int128 value, bool) const {
    if (__builtin_add_overflow(sum, value, &sum)) FailOutOfRange(type, "sum");
  }
  void Emit(Int128 sum, bool saw_any, ColumnBuilder& out) const {
    if (sum < type.min_value() || sum > type.max_value()) FailOutOfRange(type, "sum");
    saw_any ? out.Append(sum) : out.AppendNull();
  }
};

struct FloatingSumRule {
  static void Add(double& sum, double value, bool) { sum += value; }
  static void Emit(double sum, bool saw_any, ColumnBuilder& out) {
    if (!std::isfinite(sum)) FailOutOfRange(kDouble, "sum");
    saw_any ? out.Append(sum) : out.AppendNull();
  }
};

template <typename T>
struct ExtremeRule {
  static void Emit(const T& best, bool saw_any, ColumnBuilder& out) { saw_any ? out.Append(best) : out.AppendNull(); }

  void Add(T& best, const T& value, bool is_first) {
    if (!is_first && !(wants_max ? best < value : value < best)) return;
    if constexpr (std::is_same_v<T, StringRef>) {
      if (!value.is_inline() && value.size() <= best.size()) {  // reuse the bytes, or ascending input would pile up
        char* bytes = const_cast<char*>(best.view().data());
        std::ranges::copy(value.view(), bytes);
        best = StringRef({bytes, value.size()});
      } else {
        best = heap.Copy(value.view());
      }
    } else {
      best = value;
    }
  }

  bool wants_max;
  StringHeap heap;
};

template <typename In, typename State, typename Rule>
std::unique_ptr<Accumulator> Fold(Type result, Rule rule) {
  return std::make_unique<Folder<In, State, Rule>>(result, std::move(rule));
}

}  // namespace

std::string_view AggregateName(AggregateKind kind) {
  constexpr std::array kNames = {"count", "sum_counts", "sum", "min", "max", "moments", "sketch", "list"};
  return kNames.at(static_cast<size_t>(kind));
}

Type AggregateType(AggregateKind kind, Type argument) {
  if (kind == AggregateKind::kMin || kind == AggregateKind::kMax) return argument;
  if (kind > AggregateKind::kMax) return kString;
  if (kind != AggregateKind::kSum) return kBigInt;
  if (argument.is_floating()) return kDouble;
  return argument.is_decimal() ? Type::Decimal(kMaxDecimalDigits, argument.scale) : kLargeInt;
}

std::unique_ptr<Accumulator> Accumulator::Make(AggregateKind kind, Type argument) {
  const Type result = AggregateType(kind, argument);
  switch (kind) {
    case AggregateKind::kCount:
      return Fold<uint8_t, int64_t>(result, CountRule<false>());  // looks at no value, so any type will do
    case AggregateKind::kSumCounts:
      return Fold<int64_t, int64_t>(result, CountRule<true>());
    case AggregateKind::kSum:
      if (argument.is_floating()) return Fold<double, double>(result, FloatingSumRule());
      if (argument.physical() == Physical::kInt64) return Fold<int64_t, Int128>(result, ExactSumRule{result});
      return Fold<Int128, Int128>(result, ExactSumRule{result});
    case AggregateKind::kMoments:
      return MakeMomentsAccumulator();
    case AggregateKind::kSketch:
      return MakeSketchAccumulator();
    case AggregateKind::kList:
      return MakeListAccumulator();
    case AggregateKind::kMin:
    case AggregateKind::kMax:
      break;
  }
  return WithPhysical(argument,
                      [&]<typename T> { return Fold<T, T>(result, ExtremeRule<T>{kind == AggregateKind::kMax}); });
}

}  // namespace trawl
