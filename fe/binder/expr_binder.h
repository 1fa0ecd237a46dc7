#pragma once

#include <functional>

#include "fe/binder/environment.h"
#include "fe/binder/grouping.h"

namespace trawl::fe {

// Gives the expressions of one clause their meaning and their types.
class ExprBinder {
 public:
  // Fails if there is no such column.
  using ColumnResolver = std::function<ExprPtr(const sql::Name& name, bool is_inside_aggregate)>;

  // `operands` are what ANY compares with.
  using SubqueryBinder = std::function<ExprPtr(const sql::Expr& subquery, const ExprList& operands)>;

  using WindowBinder = std::function<ExprPtr(const sql::Expr& call, ExprBinder& binder)>;

  // The last three are null where aggregates, subqueries or window functions may not stand.
  ExprBinder(const Environment& environment, ColumnResolver resolve, Grouping* grouping = nullptr,
             SubqueryBinder bind_subquery = nullptr, WindowBinder bind_window = nullptr)
      : environment_(environment),
        resolve_(std::move(resolve)),
        grouping_(grouping),
        bind_subquery_(std::move(bind_subquery)),
        bind_window_(std::move(bind_window)) {}

  ExprPtr Bind(const sql::Expr& expr);
  // What stands within the parentheses of an aggregate or a window function.
  AggregateUse BindArguments(const sql::Expr& call);

 private:
  ExprPtr BindNode(const sql::Expr& expr);
  ExprList BindAll(const std::vector<sql::Expr>& exprs);
  ExprPtr BindSubquery(const sql::Expr& expr);
  ExprPtr RowsEqual(const sql::Expr& a, const sql::Expr& b);
  ExprPtr BindCall(const sql::Expr& call);
  ExprPtr BindAggregate(const sql::Expr& call);
  ExprList InSessionZone(ExprList operands, bool meets_time) const;

  const Environment& environment_;
  const ColumnResolver resolve_;
  Grouping* const grouping_;
  const SubqueryBinder bind_subquery_;
  const WindowBinder bind_window_;
  bool is_inside_aggregate_ = false;
};

}  // namespace trawl::fe
