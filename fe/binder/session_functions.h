#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/expr/expr.h"
#include "core/expr/function.h"
#include "fe/binder/environment.h"

namespace trawl::fe {

struct SessionFunction {
  Arity arity;
  std::function<ExprPtr(const ExprList& arguments, const SessionFacts& facts)> value;
};

const std::map<std::string, SessionFunction>& SessionFunctions();

// The value of a function such as now() or database(), as a literal; null for any other function.
ExprPtr BindSessionFunction(const std::string& function, const ExprList& arguments, const SessionFacts& facts);

}  // namespace trawl::fe
