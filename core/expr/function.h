#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/expr/expr.h"

namespace trawl {

using Arguments = std::span<const ExprPtr>;

struct Signature {
  std::vector<Type> parameters;  // what the arguments are cast to; the last stands for any further ones
  Type result;
};

struct Arity {
  static constexpr size_t kAny = SIZE_MAX;
  size_t min;
  size_t max = min;

  bool Allows(size_t count) const { return count >= min && count <= max; }
};

// A scalar function: either a signature with a kernel, or an expansion into other expressions.
struct Function {
  std::string name;
  Arity arity;
  std::function<Signature(Arguments)> resolve;
  // The arguments have been cast. Those that are literals can be prepared once.
  std::function<Kernel(Arguments, Type result)> make_kernel;
  std::function<ExprPtr(const ExprList&)> expand;
  std::string_view family;  // set by the registry
};

// A name may stand for several functions that differ in their number of arguments.
class FunctionRegistry {
 public:
  // That of the functions that are added from now on.
  void BeginFamily(std::string_view family) { family_ = family; }

  void Add(Function function);
  // A function with one signature and one kernel.
  void Add(std::string name, const Signature& signature, Kernel kernel);
  void AddExpansion(std::string name, Arity arity, std::function<ExprPtr(const ExprList&)> expand);
  // Lets `name` be called with its last argument left out.
  void AddDefault(const std::string& name, size_t given, ExprPtr (*make_last)());
  // Lets a function of two arguments take more, where it does not matter how they are paired.
  void AddFold(const std::string& name);
  void AddAlias(const std::string& alias, const std::string& name);
  // The binder passes such a function the name of the session's time zone, after the user's arguments.
  void PassSessionZoneTo(std::string name) { zone_takers_.insert(std::move(name)); }

  bool TakesSessionZone(std::string_view name) const { return zone_takers_.contains(name); }
  const std::multimap<std::string, Function, std::less<>>& functions() const { return functions_; }

 private:
  std::multimap<std::string, Function, std::less<>> functions_;
  std::set<std::string, std::less<>> zone_takers_;
  std::string_view family_;
};

const FunctionRegistry& BuiltInFunctions();

// It gives its string as it is, and marks it for the binder as one whose case does not count in a comparison.
inline constexpr const char* kCaseless = "$caseless";

// `name` is in lower case. Fails if there is no such function for that many arguments.
const Function& FindFunction(std::string_view name, size_t argument_count);

inline std::function<Signature(Arguments)> Fixed(Signature signature) {
  return [signature = std::move(signature)](Arguments) { return signature; };
}

// The value of an argument that must be a literal.
const Value& ConstantArgument(Arguments arguments, size_t index, std::string_view function);

inline constexpr size_t kMaxResultBytes = size_t{16} << 20;
// Fails if a function's result would be longer than that.
void CheckResultSize(size_t bytes);
void CheckHasOrder(Type type);
[[noreturn]] void FailArgumentCount(std::string_view function);
[[noreturn]] void FailOutOfRange(Type type, std::string_view operation);

}  // namespace trawl
