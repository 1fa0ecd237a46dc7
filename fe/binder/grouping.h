#pragma once

#include <set>
#include <string_view>

#include "fe/binder/aggregate_functions.h"
#include "fe/binder/logical_plan.h"

namespace trawl::fe {

// Collects the keys and aggregate calls of one SELECT as its clauses are bound.
class Grouping {
 public:
  // `outer` are the columns of enclosing queries, which are constants here.
  Grouping(logical::Columns& columns, const logical::ColumnSet& outer) : columns_(columns), outer_(outer) {}

  static bool IsAggregate(std::string_view function);

  bool is_used() const { return !keys_.empty() || !calls_.empty() || !sets_.empty() || !marks_.empty(); }
  bool IsKey(const Expr& expr) const;
  bool UsesCall(const Expr& expr) const;

  // Returns its position.
  size_t AddKey(const ExprPtr& key);
  void AddSet(std::set<size_t> key_positions) { sets_.push_back(std::move(key_positions)); }
  // The value of an aggregate function, in terms of this grouping's outputs.
  ExprPtr AddCall(const AggregateUse& use);

  // `expr` over the outputs. Fails if it needs a column that is neither grouped nor aggregated, unless that `may_stay`.
  ExprPtr Lift(const ExprPtr& expr, std::string_view clause,
               const std::function<bool(logical::ColumnId)>& may_stay) const;

  // The first ignores grouping sets, and the second makes up for that.
  logical::Aggregate Build() const;
  logical::NodePtr BySets(logical::NodePtr aggregate) const;

 private:
  ExprPtr Add(AggregateKind kind, const ExprPtr& argument, const ExprList& distinct);

  bool IsResult(logical::ColumnId id) const;
  ExprPtr AbsentKeys(const ExprList& asked, const std::set<size_t>& set) const;

  logical::Columns& columns_;
  const logical::ColumnSet& outer_;
  ExprList keys_;
  std::vector<logical::ColumnId> key_ids_;
  std::vector<logical::Aggregate::Call> calls_;
  std::vector<logical::ColumnId> call_ids_;
  std::vector<std::set<size_t>> sets_;
  std::vector<ExprList> marks_;  // the arguments of each call of grouping()
  std::vector<logical::ColumnId> mark_ids_;
};

}  // namespace trawl::fe
