#include <algorithm>

#include "core/base/error.h"
#include "core/expr/functions/families.h"

namespace trawl {
namespace {

// Only a search server can evaluate these. The optimizer hands them to the scan, or refuses the query.
void AddServerPredicate(FunctionRegistry& registry, const std::string& name, Arity arity, size_t column_arguments) {
  const auto resolve = [=](Arguments arguments) {
    Signature signature{TypesOf(arguments), kBoolean};
    for (size_t i = 0; i < arguments.size(); ++i) {
      const bool names_column = i < std::min(column_arguments, arguments.size() - 1);
      if (names_column ? !arguments[i]->is_column()
                       : !arguments[i]->is_literal() || arguments[i]->is_null() || !arguments[i]->type.is_string()) {
        Fail(ErrorCode::kBadArguments, "Argument {} of {} must be {}", i + 1, name,
             names_column ? "a column" : "a constant string");
      }
    }
    return signature;
  };
  registry.Add({name, arity, resolve, [name](Arguments, Type) {
                  return [name](std::span<const Column>, size_t) -> Column {
                    Fail(ErrorCode::kNotSupported, "{} can only filter an Elasticsearch table", name);
                  };
                }});
}

}  // namespace

void AddSearchFunctions(FunctionRegistry& registry) {
  AddServerPredicate(registry, "esquery", {2}, 1);
  AddServerPredicate(registry, "match", {2, Arity::kAny}, Arity::kAny);
  AddServerPredicate(registry, "query_string", {1}, 0);
}

}  // namespace trawl
