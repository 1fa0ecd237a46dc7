#include "fe/binder/binder.h"

#include "core/expr/build.h"
#include "core/expr/evaluate.h"
#include "fe/binder/context.h"
#include "fe/binder/expr_binder.h"

namespace trawl::fe {
namespace {

void Conclude(BoundQuery bound, logical::Plan& plan) {
  plan.root = std::move(bound.root);
  for (const NamedColumn& output : bound.outputs) plan.result.push_back(plan.columns[output.value->column]);
}

}  // namespace

logical::Plan BindSelect(const sql::Select& select, Environment& environment, std::shared_ptr<const Table> table) {
  logical::Plan plan;
  Conclude(BindQuery(select, {environment, plan.columns}, std::move(table)), plan);
  return plan;
}

logical::Plan BindRows(const std::vector<ColumnDef>& columns, Batch rows, sql::Select clauses,
                       Environment& environment) {
  logical::Plan plan;
  BoundTables tables =
      BindSystemTable({columns, [rows = std::move(rows)](const ExprList&) { return rows; }}, {""}, plan.columns);
  clauses.items = {{sql::Expr{sql::Expr::Kind::kStar}}};
  Conclude(BindQueryOver(std::move(tables), clauses, {environment, plan.columns}), plan);
  return plan;
}

ExprPtr BindConstant(const sql::Expr& expr, const Environment& environment) {
  logical::Columns none;
  const Scope scope(none);
  const ExprPtr bound = ExprBinder(environment, [&](const sql::Name& name, bool) -> ExprPtr {
                          scope.FailUnknown(name, "field list");
                        }).Bind(expr);
  return bound->is_literal() ? bound : MakeLiteral(bound->type, Evaluate(*bound, {{}, 1}).ValueAt(0));
}

}  // namespace trawl::fe
