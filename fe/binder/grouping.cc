#include "fe/binder/grouping.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "fe/binder/context.h"
#include "fe/binder/grouping_sets.h"

namespace trawl::fe {

bool Grouping::IsAggregate(std::string_view function) {
  return AggregateFunctions().contains(function) || function == "grouping" || function == "grouping_id";
}

bool Grouping::IsKey(const Expr& expr) const {
  return std::ranges::any_of(keys_, [&](const ExprPtr& key) { return SameExpr(*key, expr); });
}

bool Grouping::IsResult(logical::ColumnId id) const {
  return std::ranges::count(call_ids_, id) + std::ranges::count(mark_ids_, id) > 0;
}

bool Grouping::UsesCall(const Expr& expr) const {
  return std::ranges::any_of(logical::ColumnsOf(expr), [&](logical::ColumnId id) { return IsResult(id); });
}

size_t Grouping::AddKey(const ExprPtr& key) {
  const size_t position = FindOrAppend(keys_, key);
  RefuseIfTooMany(keys_.size(), "keys of GROUP BY");
  if (position == key_ids_.size()) key_ids_.push_back(columns_.AddFor(*key));
  return position;
}

ExprPtr Grouping::Add(AggregateKind kind, const ExprPtr& argument, const ExprList& distinct) {
  if (const logical::ColumnSet used = logical::ColumnsOf(*argument);
      !used.empty() && std::ranges::includes(outer_, used))
    Fail(ErrorCode::kNotSupported, "Trawl does not support a subquery's aggregate of an outer column alone");
  for (size_t i = 0; i < calls_.size(); ++i) {
    if (calls_[i].kind == kind && SameExpr(*calls_[i].argument, *argument) && SameExprs(calls_[i].distinct, distinct)) {
      return columns_.Reference(call_ids_[i]);
    }
  }
  RefuseIfTooMany(calls_.size() + 1, "aggregates");
  const std::string of =
      kind == AggregateKind::kCount && argument->is_literal() ? "*" : columns_[columns_.AddFor(*argument)].name;
  calls_.push_back({kind, argument, distinct});
  call_ids_.push_back(
      columns_.Add({fmt::format("{}({}{})", AggregateName(kind), distinct.empty() ? "" : "DISTINCT ", of),
                    AggregateType(kind, argument->type)}));
  return columns_.Reference(call_ids_.back());
}

ExprPtr Grouping::AddCall(const AggregateUse& use) {
  const std::string& function = use.function;
  const ExprList& arguments = use.arguments;
  if (!function.starts_with("grouping")) {
    return ExpandAggregate(use, [&](const AggregatePart& part) {
      const ExprPtr result = Add(part.kind, part.argument, part.distinct);
      return part.finish ? ReplaceColumns(part.finish, [&](const Expr&) { return ExprPtr(result); }) : result;
    });
  }
  constexpr size_t kMaxBits = 63;
  if (arguments.empty() || arguments.size() > kMaxBits) FailArgumentCount(function);
  const size_t position =
      std::ranges::find_if(marks_, [&](const ExprList& known) { return SameExprs(known, arguments); }) - marks_.begin();
  if (position == marks_.size()) {
    marks_.push_back(arguments);
    mark_ids_.push_back(columns_.Add({function + "()", kBigInt}));
  }
  return columns_.Reference(mark_ids_[position]);
}

ExprPtr Grouping::Lift(const ExprPtr& expr, std::string_view clause,
                       const std::function<bool(logical::ColumnId)>& may_stay) const {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->is_literal()) return node;
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (SameExpr(*keys_[i], *node)) return columns_.Reference(key_ids_[i]);
    }
    if (node->is_column() && !IsResult(node->column) && !outer_.contains(node->column) && !may_stay(node->column)) {
      Fail(ErrorCode::kNotGrouped,
           "Column '{}' in '{}' must be in GROUP BY, in SELECT DISTINCT's list, or inside an aggregate",
           columns_[node->column].name, clause);
    }
    return nullptr;
  });
}

logical::Aggregate Grouping::Build() const {
  logical::Aggregate aggregate{key_ids_, keys_, calls_};
  aggregate.outputs.insert(aggregate.outputs.end(), call_ids_.begin(), call_ids_.end());
  return aggregate;
}

// A bit for each of `asked`, with the last one lowest.
ExprPtr Grouping::AbsentKeys(const ExprList& asked, const std::set<size_t>& set) const {
  int64_t bits = 0;
  for (const ExprPtr& key : asked) {
    const size_t position =
        std::ranges::find_if(keys_, [&](const ExprPtr& known) { return SameExpr(*known, *key); }) - keys_.begin();
    if (position == keys_.size())
      Fail(ErrorCode::kNotGrouped, "grouping() takes {}, which is not in GROUP BY", columns_.ToSql(*key));
    bits = bits * 2 + (set.contains(position) ? 0 : 1);
  }
  return MakeLiteral(kBigInt, Value::Integer(bits));
}

logical::NodePtr Grouping::BySets(logical::NodePtr aggregate) const {
  if (sets_.empty() && !marks_.empty())
    Fail(ErrorCode::kMisplacedAggregate, "grouping() needs ROLLUP, CUBE or GROUPING SETS");
  if (sets_.empty()) return aggregate;
  std::vector<GroupingSet> sets;
  for (const std::set<size_t>& keys : sets_) {
    sets.push_back({keys});
    for (const ExprList& asked : marks_) sets.back().marks.push_back(AbsentKeys(asked, keys));
  }
  return AggregateBySets(std::move(aggregate), sets, mark_ids_, columns_);
}

}  // namespace trawl::fe
