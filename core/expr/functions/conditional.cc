#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

// Pairs the arguments up as a balanced tree, so that a long list is not a deep expression.
ExprPtr Tournament(const std::string& name, Arguments operands) {
  if (operands.size() == 1) return operands[0];
  const size_t half = operands.size() / 2;
  return MakeCall(name, {Tournament(name, operands.first(half)), Tournament(name, operands.subspan(half))});
}

template <typename Beats>
void AddExtreme(FunctionRegistry& registry, const std::string& name) {
  const auto resolve = [](Arguments arguments) -> Signature {
    const Type type = ComparisonType(*arguments[0], *arguments[1]);
    return {{type}, type};
  };
  registry.Add({name, {2}, resolve, [](Arguments, Type type) {
                  return WithPhysical(type, [type]<typename T> {
                    using Scalar = std::conditional_t<std::is_same_v<T, StringRef>, std::string_view, T>;
                    return MakeKernel(type, [](Scalar a, Scalar b) { return Beats()(a, b) ? a : b; });
                  });
                }});
  registry.AddExpansion(name, {3, Arity::kAny}, [name](const ExprList& all) { return Tournament(name, all); });
}

}  // namespace

void AddConditionalFunctions(FunctionRegistry& registry) {
  registry.AddExpansion("if", {3}, MakeCase);
  registry.AddExpansion("coalesce", {1, Arity::kAny}, MakeCoalesce);
  registry.AddExpansion("ifnull", {2}, MakeCoalesce);
  registry.AddAlias("nvl", "ifnull");
  registry.AddExpansion("nullif", {2}, [](const ExprList& pair) {
    return MakeCase({MakeCall("=", pair), MakeNull(), pair[0]});
  });
  AddExtreme<std::greater<>>(registry, "greatest");
  AddExtreme<std::less<>>(registry, "least");
}

}  // namespace trawl
