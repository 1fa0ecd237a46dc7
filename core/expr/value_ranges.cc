#include "core/expr/value_ranges.h"

#include <algorithm>

#include "core/base/search.h"
#include "core/expr/kernel.h"
#include "core/expr/like_pattern.h"
#include "core/expr/monotone.h"

namespace trawl {

namespace {

template <typename T>
std::partial_ordering Compare(const T& held, const Value& value) {
  if constexpr (std::is_same_v<T, StringRef>) {
    return held.view() <=> value.text();
  } else if constexpr (std::is_same_v<T, double>) {
    return held <=> value.floating();
  } else {
    return Int128{held} <=> value.integer();
  }
}

}  // namespace

class ValueRanges::Translator {
 public:
  using Ranges = std::vector<Range>;

  explicit Translator(size_t column) : column_(column) {}

  static Cut AfterNull() { return {false, {}, true}; }
  static Cut End() { return {true}; }

  // By halves, as each of many `!=` leaves one range more.
  Ranges AllOf(std::span<const ExprPtr> operands, bool wanted) const {
    if (operands.size() <= 1) return operands.empty() ? Everything() : Unite(Where(operands[0], wanted));
    const size_t half = operands.size() / 2;
    return Intersect(AllOf(operands.first(half), wanted), AllOf(operands.subspan(half), wanted));
  }

 private:
  // Each costs a search of the column's domain.
  static constexpr size_t kMaxValuesThroughFunction = 200;

  static Ranges Everything() { return {{Cut(), End()}}; }

  static Ranges Unite(Ranges ranges) {
    std::erase_if(ranges, [](const Range& range) { return range.begin >= range.end; });
    std::ranges::sort(ranges, [](const Range& a, const Range& b) { return a.begin < b.begin; });
    Ranges united;
    for (Range& range : ranges) {
      if (united.empty() || united.back().end < range.begin) {
        united.push_back(std::move(range));
      } else if (united.back().end < range.end) {
        united.back().end = std::move(range.end);
      }
    }
    return united;
  }

  static Ranges Intersect(const Ranges& a, const Ranges& b) {
    Ranges both;
    for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end(); x->end < y->end ? ++x : ++y) {
      Range range{std::max(x->begin, y->begin), std::min(x->end, y->end)};
      if (range.begin < range.end) both.push_back(std::move(range));
    }
    return both;
  }

  static Ranges OtherValues(const Ranges& ranges) {
    Ranges others = {{AfterNull(), End()}};
    for (const Range& range : ranges) {
      others.back().end = range.begin;
      others.push_back({range.end, End()});
    }
    return Unite(std::move(others));
  }

  // Where `expr` can be `wanted`, which NULL never is.
  Ranges Where(const ExprPtr& expr, bool wanted) const {
    if (expr->is_literal()) return expr->value == Value::Integer(wanted ? 1 : 0) ? Everything() : Ranges();
    if (expr->is_call("not")) return Where(expr->children[0], !wanted);
    if (expr->kind == (wanted ? ExprKind::kAnd : ExprKind::kOr)) return AllOf(expr->children, wanted);
    if (expr->kind == ExprKind::kAnd || expr->kind == ExprKind::kOr) {
      Ranges any;
      for (const ExprPtr& operand : expr->children) std::ranges::move(Where(operand, wanted), std::back_inserter(any));
      return Unite(std::move(any));
    }
    if (const ExprPtr restated = Restated(*expr, wanted)) return Where(restated, true);
    if (expr->is_call("like") && wanted) return Prefixed(*expr);
    const std::optional<Ranges> passing = Passing(expr);
    return !passing ? Everything() : wanted ? *passing : OtherValues(*passing);
  }

  bool IsOurs(const Expr* expr) const { return expr != nullptr && expr->is_column() && expr->column == column_; }

  Ranges Prefixed(const Expr& like) const {
    const Expr& pattern = *like.children.back();
    if (like.children.size() != 2 || !IsOurs(like.children[0].get()) || !pattern.is_literal() || pattern.is_null())
      return Everything();
    const LikePattern parsed(pattern.value.text());
    if (parsed.parts().empty() || parsed.parts()[0].kind != LikePattern::Kind::kText) return Everything();
    const std::string& prefix = parsed.parts()[0].text;
    return {{{false, Value::Text(prefix)}, {false, Value::Text(prefix + '\xFF')}}};  // no UTF-8 text has that byte
  }

  // Exactly where a simple test of the column is true; nothing for any other expression.
  std::optional<Ranges> Passing(const ExprPtr& test) const {
    if (IsOurs(test.get())) return Ranges{{{false, Value::Integer(1)}, End()}};
    if (test->is_call("isnull") && IsOurs(test->children[0].get())) return Ranges{{Cut(), AfterNull()}};
    const std::string& name = test->function;
    if (!IsComparison(*test) && !test->is_call("in")) return std::nullopt;

    const bool is_flipped = test->children[0]->is_literal();
    const ExprPtr& operand = test->children[is_flipped ? 1 : 0];
    const std::span literals = std::span(test->children).subspan(is_flipped ? 0 : 1, test->children.size() - 1);
    if (!IsOurs(MonotoneColumn(*operand)) || operand->type.is_json_text()) return std::nullopt;
    if (!operand->is_column() && literals.size() > kMaxValuesThroughFunction) return std::nullopt;
    Ranges equal;
    for (const ExprPtr& literal : literals) {
      const std::optional<Range> range =
          literal->is_literal() && !literal->is_null() ? Giving(operand, literal->value) : std::nullopt;
      if (!range) return std::nullopt;
      equal.push_back(*range);
    }
    if (name == "=" || name == "in") return Unite(std::move(equal));
    if (name == "!=") return OtherValues(equal);
    const bool is_below = name.starts_with('<') != is_flipped;
    const Cut& cut = name.ends_with('=') == is_below ? equal[0].end : equal[0].begin;
    return is_below ? Ranges{{AfterNull(), cut}} : Ranges{{cut, End()}};
  }

  // The values of the column at which `operand` is `value`.
  static std::optional<Range> Giving(const ExprPtr& operand, const Value& value) {
    if (operand->is_column()) return Range{{false, value, false}, {false, value, true}};
    if (MonotoneColumn(*operand)->type.physical() != Physical::kInt64) return std::nullopt;
    const std::optional<Int128> first = FirstValueReaching(operand, value, false);
    const std::optional<Int128> past = FirstValueReaching(operand, value, true);
    if (!first || !past) return std::nullopt;
    return Range{{false, Value::Integer(*first), false}, {false, Value::Integer(*past - 1), true}};
  }

  const size_t column_;
};

ValueRanges ValueRanges::Of(const ExprList& conjuncts, size_t column) {
  return ValueRanges(Translator(column).AllOf(conjuncts, true));
}

bool ValueRanges::is_narrow() const {
  return ranges_.size() != 1 || ranges_[0].begin > Translator::AfterNull() || !ranges_[0].end.is_past_all;
}

bool ValueRanges::Overlaps(const Value& low, const Value* high, bool includes_high) const {
  const auto first = std::ranges::partition_point(ranges_, [&](const Range& range) {
    return !range.end.is_past_all && (range.end.is_after_value ? range.end.value < low : range.end.value <= low);
  });
  if (first == ranges_.end() || high == nullptr) return first != ranges_.end();
  return includes_high && !first->begin.is_after_value ? first->begin.value <= *high : first->begin.value < *high;
}

std::pair<size_t, size_t> ValueRanges::RowsWithin(const Column& sorted) const {
  if (ranges_.empty()) return {};
  return WithPhysical(sorted.type(), [&]<typename T> {
    const ColumnView<T> view = sorted.view<T>();
    const auto is_before = [&](const Cut& cut) {
      return [&](size_t row) {
        if (cut.is_past_all) return true;
        const bool is_null = view.is_null(row);
        const std::partial_ordering order =
            is_null || cut.value.is_null() ? cut.value.is_null() <=> is_null : Compare(view[row], cut.value);
        return cut.is_after_value ? order <= 0 : order < 0;
      };
    };
    const size_t begin = Bisect(0, sorted.size(), is_before(ranges_.front().begin));
    return std::pair(begin, Gallop(begin, sorted.size(), is_before(ranges_.back().end)));
  });
}

std::optional<std::vector<Value>> ValueRanges::Points() const {
  std::vector<Value> points;
  for (const Range& range : ranges_) {
    if (range.end.is_past_all || range.begin.value != range.end.value) return std::nullopt;
    points.push_back(range.begin.value);
  }
  return points;
}

Kernel ValueRanges::MembershipKernel(Type type) const {
  // A value is a member if an odd number of cuts lie before it.
  size_t before_all = 0;
  ColumnBuilder builder(type);
  const auto is_after = std::make_shared<std::vector<bool>>();
  for (const Range& range : ranges_) {
    for (const Cut* cut : {&range.begin, &range.end}) {
      if (cut->is_past_all) continue;
      if (cut->value.is_null()) {
        ++before_all;
      } else {
        builder.AppendValue(cut->value);
        is_after->push_back(cut->is_after_value);
      }
    }
  }
  return WithPhysical(type, [&]<typename T> {
    return MakeKernel(kBoolean, [before_all, is_after, cuts = builder.Finish()](const T& value) {
      const T* values = cuts.view<T>().values;
      size_t before = Bisect(0, cuts.size(), [&](size_t cut) { return values[cut] < value; });
      if (before < cuts.size() && values[before] == value && !(*is_after)[before]) ++before;
      return (before_all + before) % 2 == 1;
    });
  });
}

}  // namespace trawl
