#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/expr/function.h"

namespace trawl::fe {

struct ListedFunction {
  std::string_view family;
  Arity arity;
};

// Every function that a statement can call by name.
const std::map<std::string, ListedFunction>& FunctionList();

// Fails, naming the nearest, if there is none of this name.
void CheckFunctionExists(const std::string& name);

}  // namespace trawl::fe
