#pragma once

#include <string>
#include <vector>

#include "core/expr/expr.h"
#include "fe/binder/environment.h"

namespace trawl::fe {

// The value of a function such as now() or database(), as a literal; null for any other function.
ExprPtr BindSessionFunction(const std::string& function, const ExprList& arguments, const SessionFacts& facts);

}  // namespace trawl::fe
