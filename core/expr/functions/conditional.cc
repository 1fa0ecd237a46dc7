#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

// CASE on the first argument. `branch` gives the value and the result for the position of each of the others.
template <typename Branch>
ExprPtr ChooseAmong(const ExprList& arguments, const ExprPtr& otherwise, Branch branch) {
  ExprList parts;
  for (int64_t i = 1; i < std::ssize(arguments); ++i) {
    const auto [value, result] = branch(i);
    parts.insert(parts.end(), {MakeCall("=", {arguments[0], value}), result});
  }
  parts.push_back(otherwise);
  return MakeCase(std::move(parts));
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
  registry.AddFold(name);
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
  registry.AddExpansion("nvl2", {3}, [](const ExprList& all) {
    return MakeCase({MakeCall("isnull", {all[0]}), all[2], all[1]});
  });
  registry.AddExpansion("field", {2, Arity::kAny}, [](const ExprList& all) {
    return ChooseAmong(all, MakeInteger(0), [&](int64_t i) { return std::pair(all[i], MakeInteger(i)); });
  });
  registry.AddExpansion("elt", {2, Arity::kAny}, [](const ExprList& all) {
    return ChooseAmong(all, MakeNull(), [&](int64_t i) { return std::pair(MakeInteger(i), all[i]); });
  });
  AddExtreme<std::greater<>>(registry, "greatest");
  AddExtreme<std::less<>>(registry, "least");
}

}  // namespace trawl
