#pragma once

#include <array>

#include "core/expr/function.h"

namespace trawl {

// One for each file of this folder.
void AddArithmeticFunctions(FunctionRegistry& registry);
void AddArrayFunctions(FunctionRegistry& registry);
void AddComparisonFunctions(FunctionRegistry& registry);
void AddConditionalFunctions(FunctionRegistry& registry);
void AddDateFunctions(FunctionRegistry& registry);
void AddDateTextFunctions(FunctionRegistry& registry);
void AddJsonFunctions(FunctionRegistry& registry);
void AddMathFunctions(FunctionRegistry& registry);
void AddPatternFunctions(FunctionRegistry& registry);
void AddSearchFunctions(FunctionRegistry& registry);
void AddStringFunctions(FunctionRegistry& registry);

inline constexpr std::array kFunctionFamilies = {AddArithmeticFunctions,  AddArrayFunctions, AddComparisonFunctions,
                                                 AddConditionalFunctions, AddDateFunctions,  AddDateTextFunctions,
                                                 AddJsonFunctions,        AddMathFunctions,  AddPatternFunctions,
                                                 AddSearchFunctions,      AddStringFunctions};

}  // namespace trawl
