#include <absl/container/flat_hash_set.h>

#include <optional>

#include "core/base/error.h"
#include "core/column/hash.h"
#include "core/column/integer_set.h"
#include "core/expr/bloom_filter.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

template <typename Compare>
void AddComparison(FunctionRegistry& registry, const std::string& name) {
  const auto resolve = [name](Arguments arguments) -> Signature {
    const Type type = ComparisonType(*arguments[0], *arguments[1]);
    if (name != "=" && name != "!=") CheckHasOrder(type);
    return {{type}, kBoolean};
  };
  registry.Add({name, {2}, resolve, [](Arguments arguments, Type) {
                  return WithPhysical(arguments[0]->type, []<typename T> {
                    return MakeKernel(kBoolean, [](T a, T b) { return Compare()(a, b); });
                  });
                }});
}

template <typename T>
class LiteralSet {
 public:
  explicit LiteralSet(Arguments literals) {
    ColumnBuilder builder(literals[0]->type);
    for (const ExprPtr& literal : literals) {
      has_null_ |= literal->is_null();
      if (!literal->is_null()) builder.AppendValue(literal->value);
    }
    owner_ = builder.Finish();
    members_.insert(owner_.view<T>().values, owner_.view<T>().values + owner_.size());
  }

  std::optional<bool> Contains(const T& value) const {
    const bool found = members_.contains(value);
    return found || !has_null_ ? std::optional(found) : std::nullopt;
  }

 private:
  struct Hash {
    size_t operator()(const T& value) const { return HashValue(value); }
  };

  Column owner_;
  absl::flat_hash_set<T, Hash, std::equal_to<T>> members_;
  bool has_null_ = false;
};

// Null unless they are integers that lie near each other.
std::shared_ptr<const IntegerSet> AsIntegerSet(Arguments literals) {
  if (literals[0]->type.physical() != Physical::kInt64 || std::ranges::any_of(literals, &Expr::is_null)) return nullptr;
  ColumnBuilder values(literals[0]->type);
  for (const ExprPtr& literal : literals) values.AppendValue(literal->value);
  std::optional<IntegerSet> set = IntegerSet::Of(values.Finish());
  return set ? std::make_shared<const IntegerSet>(std::move(*set)) : nullptr;
}

Kernel InKernel(Arguments arguments, Type) {
  if (const auto integers = AsIntegerSet(arguments.subspan(1)))
    return MakeKernel(kBoolean, [integers, &set = *integers](int64_t value) { return set.Contains(value); });
  return WithPhysical(arguments[0]->type, [&]<typename T> {
    const auto set = std::make_shared<const LiteralSet<T>>(arguments.subspan(1));
    return MakeKernel(kBoolean, [set](const T& value) { return set->Contains(value); });
  });
}

Column IsNull(std::span<const Column> arguments, size_t rows) {
  ColumnBuilder result(kBoolean);
  auto* is_null = result.Resize<uint8_t>(rows);
  for (size_t row = 0; arguments[0].may_have_nulls() && row < rows; ++row) is_null[row] = arguments[0].IsNull(row);
  return result.Finish();
}

ExprPtr NullSafeEquals(const ExprList& operands) {
  const auto is_null = [&](size_t i) { return MakeCall("isnull", {operands[i]}); };
  const ExprPtr both_present = MakeAnd({MakeNot(is_null(0)), MakeNot(is_null(1))});
  return MakeOr({MakeAnd({both_present, MakeCall("=", operands)}), MakeAnd({is_null(0), is_null(1)})});
}

}  // namespace

void AddComparisonFunctions(FunctionRegistry& registry) {
  AddComparison<std::equal_to<>>(registry, "=");
  AddComparison<std::not_equal_to<>>(registry, "!=");
  AddComparison<std::less<>>(registry, "<");
  AddComparison<std::less_equal<>>(registry, "<=");
  AddComparison<std::greater<>>(registry, ">");
  AddComparison<std::greater_equal<>>(registry, ">=");
  registry.Add(BloomTestFunction());
  registry.Add(kCaseless, {{kString}, kString}, [](std::span<const Column> text, size_t) { return text[0]; });
  registry.AddExpansion("<=>", {2}, NullSafeEquals);
  // Made by MakeOr alone, from literals of the operand's type.
  registry.Add({"in",
                {2, Arity::kAny},
                [](Arguments) -> Signature { Fail(ErrorCode::kSyntax, "IN is an operator"); },
                InKernel});
  registry.Add({"isnull",
                {1},
                [](Arguments arguments) {
                  return Signature{{arguments[0]->type}, kBoolean};
                },
                [](Arguments, Type) { return IsNull; }});
  registry.Add("not", {{kBoolean}, kBoolean}, MakeKernel(kBoolean, [](bool value) { return !value; }));
  registry.Add("xor", {{kBoolean, kBoolean}, kBoolean}, MakeKernel(kBoolean, [](bool a, bool b) { return a != b; }));
}

}  // namespace trawl
