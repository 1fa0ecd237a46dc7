#include "core/expr/function.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/functions/families.h"

namespace trawl {

void FunctionRegistry::Add(Function function) {
  std::string name = function.name;
  functions_.emplace(std::move(name), std::move(function));
}

void FunctionRegistry::Add(std::string name, const Signature& signature, Kernel kernel) {
  Add({std::move(name), {signature.parameters.size()}, Fixed(signature), [kernel = std::move(kernel)](Arguments, Type) {
         return kernel;
       }});
}

void FunctionRegistry::AddExpansion(std::string name, Arity arity, std::function<ExprPtr(const ExprList&)> expand) {
  Add({std::move(name), arity, {}, {}, std::move(expand)});
}

void FunctionRegistry::AddDefault(const std::string& name, size_t given, ExprPtr (*make_last)()) {
  AddExpansion(name, {given}, [name, make_last](ExprList arguments) {
    arguments.push_back(make_last());
    return MakeCall(name, std::move(arguments));
  });
}

void FunctionRegistry::AddAlias(const std::string& alias, const std::string& name) {
  for (auto it = functions_.lower_bound(name); it != functions_.end() && it->first == name; ++it) {
    functions_.emplace(alias, it->second);
  }
}

const FunctionRegistry& BuiltInFunctions() {
  static const FunctionRegistry registry = [] {
    FunctionRegistry all;
    for (const auto add : kFunctionFamilies) add(all);
    return all;
  }();
  return registry;
}

const Function& FindFunction(std::string_view name, size_t argument_count) {
  const auto& functions = BuiltInFunctions().functions();
  const auto [first, last] = functions.equal_range(name);
  for (auto it = first; it != last; ++it) {
    if (argument_count >= it->second.arity.min && argument_count <= it->second.arity.max) return it->second;
  }
  if (first != last) Fail(ErrorCode::kArgumentCount, "Incorrect parameter count in the call to function '{}'", name);
  std::vector<std::string> names;
  for (const auto& [known, function] : functions) names.push_back(known);
  Fail(ErrorCode::kUnknownFunction, "FUNCTION {} does not exist{}", Abbreviate(name), SuggestNearest(name, names));
}

const Value& ConstantArgument(Arguments arguments, size_t index, std::string_view function) {
  if (!arguments[index]->is_literal()) {
    Fail(ErrorCode::kBadArguments, "Argument {} of {} must be a constant", index + 1, function);
  }
  return arguments[index]->value;
}

void FailOutOfRange(Type type, std::string_view operation) {
  Fail(ErrorCode::kOutOfRange, "{} value is out of range in '{}'", ToUpper(type.ToString()), operation);
}

}  // namespace trawl
