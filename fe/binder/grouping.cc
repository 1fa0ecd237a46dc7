#include "fe/binder/grouping.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"

namespace trawl::fe {

bool Grouping::IsAggregate(std::string_view function) {
  return function == "count" || function == "sum" || function == "avg" || function == "min" || function == "max" ||
         function == "any_value";
}

bool Grouping::IsKey(const Expr& expr) const {
  return std::ranges::any_of(keys_, [&](const ExprPtr& key) { return SameExpr(*key, expr); });
}

bool Grouping::UsesCall(const Expr& expr) const {
  std::set<size_t> used;
  CollectColumns(expr, used);
  return std::ranges::any_of(call_ids_, [&](logical::ColumnId id) { return used.contains(id); });
}

void Grouping::AddKey(const ExprPtr& key) {
  if (FindOrAppend(keys_, key) == key_ids_.size()) key_ids_.push_back(columns_.AddFor(*key));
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
  const std::string of =
      kind == AggregateKind::kCount && argument->is_literal() ? "*" : columns_[columns_.AddFor(*argument)].name;
  calls_.push_back({kind, argument, distinct});
  call_ids_.push_back(
      columns_.Add({fmt::format("{}({}{})", AggregateName(kind), distinct.empty() ? "" : "DISTINCT ", of),
                    AggregateType(kind, argument->type)}));
  return columns_.Reference(call_ids_.back());
}

ExprPtr Grouping::AddCall(const std::string& function, const ExprList& arguments, bool is_distinct) {
  if (function == "count" && (is_distinct ? !arguments.empty() : arguments.size() <= 1)) {
    return Add(AggregateKind::kCount, MakeAllPresent(arguments), is_distinct ? arguments : ExprList());
  }
  if (arguments.size() != 1)
    Fail(ErrorCode::kArgumentCount, "Incorrect parameter count in the call to function '{}'", function);
  if (function != "sum" && function != "avg") {
    if (function != "any_value" && arguments[0]->type.is_json_text()) {
      Fail(ErrorCode::kBadArguments, "Values of type {} have no order", arguments[0]->type.ToString());
    }
    return Add(function == "max" ? AggregateKind::kMax : AggregateKind::kMin, arguments[0], {});
  }
  const Type type = NumericType(*arguments[0]);
  const ExprPtr number = Coerce(arguments[0], type == kBoolean ? kTinyInt : type);
  const ExprList distinct = is_distinct ? ExprList{number} : ExprList();
  const ExprPtr sum = Add(AggregateKind::kSum, number, distinct);
  return function == "sum" ? sum : MakeCall("/", {sum, Add(AggregateKind::kCount, number, distinct)});
}

ExprPtr Grouping::Lift(const ExprPtr& expr, std::string_view clause,
                       const std::function<bool(logical::ColumnId)>& may_stay) const {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->is_literal()) return node;
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (SameExpr(*keys_[i], *node)) return columns_.Reference(key_ids_[i]);
    }
    if (node->is_column() && std::ranges::count(call_ids_, node->column) == 0 && !outer_.contains(node->column) &&
        !may_stay(node->column)) {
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

}  // namespace trawl::fe
