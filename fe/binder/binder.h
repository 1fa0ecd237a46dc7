#pragma once

#include <optional>

#include "fe/binder/environment.h"
#include "fe/binder/logical_plan.h"
#include "fe/sql/ast.h"

namespace trawl::fe {

logical::Plan BindSelect(const sql::Select& select, Environment& environment);

// Rows that are already at hand, such as SHOW's, under a WHERE clause if there is one.
logical::Plan BindRows(const std::vector<ColumnDef>& columns, Batch rows, const std::optional<sql::Expr>& where,
                       Environment& environment);

// The value of an expression that uses no column, as a literal.
ExprPtr BindConstant(const sql::Expr& expr, const Environment& environment);

}  // namespace trawl::fe
