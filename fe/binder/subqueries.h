#pragma once

#include <map>

#include "fe/binder/context.h"
#include "fe/binder/expr_binder.h"

namespace trawl::fe {

// The subqueries in one query's expressions. Each is bound as a placeholder column, and becomes a join once it is known
// where in the plan its expression is computed. `context` outlives it.
class Subqueries {
 public:
  explicit Subqueries(const Context& context) : context_(context) {}

  ExprBinder::SubqueryBinder BinderWith(OuterFinder find);

  bool empty() const { return pending_.empty(); }

  bool IsPlaceholder(logical::ColumnId id) const { return pending_.contains(id); }

  // Joins the subqueries that the expressions use to `root`, and puts their values in place of the placeholders. `lift`
  // turns what a subquery uses of this query into an expression over `root`.
  using Lift = std::function<ExprPtr(const ExprPtr&)>;
  void Join(const std::vector<ExprPtr*>& exprs, logical::NodePtr& root, const Lift& lift = std::identity());

  // Filters `root`. A conjunct that is [NOT] EXISTS or IN becomes a semi or an anti join.
  void Filter(const ExprList& conjuncts, logical::NodePtr& root);

  // For the ON of an outer join. Fails if a subquery uses both sides.
  ExprPtr JoinToEitherSide(const ExprPtr& condition, logical::NodePtr& left, logical::NodePtr& right);

 private:
  class Joiner;

  struct Pending {
    sql::Expr::Kind kind;
    logical::NodePtr plan;
    ExprList operands;       // of ANY: what stands before it
    std::string comparison;  // of ANY
  };

  const Context& context_;
  std::map<logical::ColumnId, Pending> pending_;  // by placeholder
};

}  // namespace trawl::fe
