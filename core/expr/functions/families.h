#pragma once

#include <array>

#include "core/expr/function.h"

namespace trawl {

// One for each file of this folder.
void AddAggregateSteps(FunctionRegistry& registry);
void AddArithmeticFunctions(FunctionRegistry& registry);
void AddArrayFunctions(FunctionRegistry& registry);
void AddArrayMakers(FunctionRegistry& registry);
void AddComparisonFunctions(FunctionRegistry& registry);
void AddConditionalFunctions(FunctionRegistry& registry);
void AddDateFunctions(FunctionRegistry& registry);
void AddDateTextFunctions(FunctionRegistry& registry);
void AddEncodingFunctions(FunctionRegistry& registry);
void AddJsonFunctions(FunctionRegistry& registry);
void AddMathFunctions(FunctionRegistry& registry);
void AddPatternFunctions(FunctionRegistry& registry);
void AddSearchFunctions(FunctionRegistry& registry);
void AddStringFunctions(FunctionRegistry& registry);

struct FunctionFamily {
  std::string_view name;  // empty if users do not call them by name
  void (*add)(FunctionRegistry&);
};

inline constexpr auto kFunctionFamilies = std::to_array<FunctionFamily>({
    {"", AddAggregateSteps},
    {"", AddComparisonFunctions},
    {"Arrays", AddArrayFunctions},
    {"Arrays", AddArrayMakers},
    {"Conditionals", AddConditionalFunctions},
    {"Dates and times", AddDateFunctions},
    {"Dates and times", AddDateTextFunctions},
    {"Encodings and hashes", AddEncodingFunctions},
    {"JSON", AddJsonFunctions},
    {"Maths", AddArithmeticFunctions},
    {"Maths", AddMathFunctions},
    {"Regular expressions", AddPatternFunctions},
    {"Search", AddSearchFunctions},
    {"Strings", AddStringFunctions},
});

// The type of an argument that must be an array. JSON and NULL pass as one.
Type ArrayType(const Expr& argument);

}  // namespace trawl
