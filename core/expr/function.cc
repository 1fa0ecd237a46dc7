#include "core/expr/function.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/build.h"
#include "core/expr/functions/families.h"

namespace trawl {
namespace {

// Pairs the arguments up as a balanced tree, so that a long list is not a deep expression.
ExprPtr Tournament(const std::string& name, Arguments operands) {
  if (operands.size() == 1) return operands[0];
  const size_t half = operands.size() / 2;
  return MakeCall(name, {Tournament(name, operands.first(half)), Tournament(name, operands.subspan(half))});
}

}  // namespace

void FunctionRegistry::Add(Function function) {
  function.family = family_;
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

void FunctionRegistry::AddFold(const std::string& name) {
  AddExpansion(name, {3, Arity::kAny}, [name](const ExprList& all) { return Tournament(name, all); });
}

void FunctionRegistry::AddAlias(const std::string& alias, const std::string& name) {
  for (auto it = functions_.lower_bound(name); it != functions_.end() && it->first == name; ++it) {
    functions_.emplace(alias, it->second);
  }
}

const FunctionRegistry& BuiltInFunctions() {
  static const FunctionRegistry registry = [] {
    FunctionRegistry all;
    for (const FunctionFamily& family : kFunctionFamilies) {
      all.BeginFamily(family.name);
      family.add(all);
    }
    return all;
  }();
  return registry;
}

const Function& FindFunction(std::string_view name, size_t argument_count) {
  const auto& functions = BuiltInFunctions().functions();
  const auto [first, last] = functions.equal_range(name);
  for (auto it = first; it != last; ++it) {
    if (it->second.arity.Allows(argument_count)) return it->second;
  }
  if (first != last) FailArgumentCount(name);
  Fail(ErrorCode::kUnknownFunction, "FUNCTION {} does not exist", Abbreviate(name));
}

const Value& ConstantArgument(Arguments arguments, size_t index, std::string_view function) {
  if (!arguments[index]->is_literal()) {
    Fail(ErrorCode::kBadArguments, "Argument {} of {} must be a constant", index + 1, function);
  }
  return arguments[index]->value;
}

void CheckResultSize(size_t bytes) {
  if (bytes > kMaxResultBytes) Fail(ErrorCode::kOutOfRange, "A string result is longer than {} bytes", kMaxResultBytes);
}

void CheckHasOrder(Type type) {
  if (type.is_json_text()) Fail(ErrorCode::kBadArguments, "Values of type {} have no order", type.ToString());
}

void FailArgumentCount(std::string_view function) {
  Fail(ErrorCode::kArgumentCount, "Incorrect parameter count in the call to function '{}'", function);
}

void FailOutOfRange(Type type, std::string_view operation) {
  Fail(ErrorCode::kOutOfRange, "{} value is out of range in '{}'", ToUpper(type.ToString()), operation);
}

}  // namespace trawl
