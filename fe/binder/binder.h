#pragma once

#include <optional>

#include "fe/binder/environment.h"
#include "fe/binder/logical_plan.h"
#include "fe/sql/ast.h"

namespace trawl::fe {

// If a `table` is given, it is what the name after FROM stands for.
logical::Plan BindSelect(const sql::Select& select, Environment& environment,
                         std::shared_ptr<const Table> table = nullptr);

// Rows that are already at hand, such as SHOW's, under the WHERE, ORDER BY and LIMIT of `clauses`.
logical::Plan BindRows(const std::vector<ColumnDef>& columns, Batch rows, sql::Select clauses,
                       Environment& environment);

// The value of an expression that uses no column, as a literal.
ExprPtr BindConstant(const sql::Expr& expr, const Environment& environment);

}  // namespace trawl::fe
