#pragma once

#include "fe/binder/expr_binder.h"
#include "fe/binder/windows.h"

namespace trawl::fe {

// Those that are not aggregates too.
const std::map<std::string, Arity>& WindowFunctions();
bool TakesIgnoreNulls(const std::string& function);

// The value of a call with OVER. `select` holds the windows that have names.
ExprPtr BindWindowFunction(const sql::Expr& call, const sql::Select& select, ExprBinder& binder, Windows& windows);

}  // namespace trawl::fe
