#pragma once

#include <string_view>

#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// Collects the keys and aggregate calls of one SELECT as its clauses are bound.
class Grouping {
 public:
  // `outer` are the columns of enclosing queries, which are constants here.
  Grouping(logical::Columns& columns, const logical::ColumnSet& outer) : columns_(columns), outer_(outer) {}

  static bool IsAggregate(std::string_view function);

  bool is_used() const { return !keys_.empty() || !calls_.empty(); }
  bool IsKey(const Expr& expr) const;
  bool UsesCall(const Expr& expr) const;

  void AddKey(const ExprPtr& key);
  // The value of an aggregate function, in terms of this grouping's outputs. count(*) has no arguments.
  ExprPtr AddCall(const std::string& function, const ExprList& arguments, bool is_distinct);

  // `expr` over the outputs. Fails if it needs a column that is neither grouped nor aggregated, unless that `may_stay`.
  ExprPtr Lift(const ExprPtr& expr, std::string_view clause,
               const std::function<bool(logical::ColumnId)>& may_stay) const;

  logical::Aggregate Build() const;

 private:
  ExprPtr Add(AggregateKind kind, const ExprPtr& argument, const ExprList& distinct);

  logical::Columns& columns_;
  const logical::ColumnSet& outer_;
  ExprList keys_;
  std::vector<logical::ColumnId> key_ids_;
  std::vector<logical::Aggregate::Call> calls_;
  std::vector<logical::ColumnId> call_ids_;
};

}  // namespace trawl::fe
