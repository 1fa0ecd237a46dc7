#include "fe/binder/function_list.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "fe/binder/aggregate_functions.h"
#include "fe/binder/session_functions.h"
#include "fe/binder/window_functions.h"

namespace trawl::fe {

const std::map<std::string, ListedFunction>& FunctionList() {
  static const std::map<std::string, ListedFunction> kList = [] {
    std::map<std::string, ListedFunction> list;
    const auto add = [&](const std::string& name, std::string_view family, Arity arity) {
      Arity& known = list.try_emplace(name, ListedFunction{family, arity}).first->second.arity;
      known = {std::min(known.min, arity.min), std::max(known.max, arity.max)};
    };
    for (const auto& [name, function] : BuiltInFunctions().functions()) {
      const size_t hidden = BuiltInFunctions().TakesSessionZone(name) ? 1 : 0;
      if (IsLetter(name[0]) && !function.family.empty())
        add(name, function.family, {function.arity.min - hidden, function.arity.max - hidden});
    }
    for (const auto& [name, function] : SessionFunctions()) add(name, "Session", function.arity);
    for (const auto& [name, function] : AggregateFunctions()) add(name, "Aggregates", function.arity);
    for (const char* name : {"grouping", "grouping_id"}) add(name, "Aggregates", {1, Arity::kAny});
    for (const auto& [name, arity] : WindowFunctions()) add(name, "Windows", arity);
    return list;
  }();
  return kList;
}

void CheckFunctionExists(const std::string& name) {
  if (BuiltInFunctions().functions().contains(name) || FunctionList().contains(name)) return;
  std::vector<std::string> names;
  for (const auto& [known, function] : FunctionList()) names.push_back(known);
  Fail(ErrorCode::kUnknownFunction, "FUNCTION {} does not exist{}", Abbreviate(name), SuggestNearest(name, names));
}

}  // namespace trawl::fe
