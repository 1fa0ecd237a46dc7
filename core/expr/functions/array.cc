#include <algorithm>
#include <numeric>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/format.h"
#include "core/expr/aggregate.h"
#include "core/expr/build.h"
#include "core/expr/coercion.h"
#include "core/expr/functions/families.h"
#include "core/expr/json_text.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

using Text = std::string_view;
using Columns = std::span<const Column>;
using Span = ArrayElements::Span;

ArrayElements ElementsOf(const Column& arrays) { return SplitArrays(arrays, arrays.type().element()); }

// Calls `append(elements, span, row, result)` for each row in which no argument is NULL.
template <typename Append>
Kernel ForEachArray(Type type, Append append) {
  return [type, append](Columns arguments, size_t rows) {
    const ArrayElements arrays = ElementsOf(arguments[0]);
    ColumnBuilder result(type);
    for (size_t row = 0; row < rows; ++row) {
      if (std::ranges::any_of(arguments, [row](const Column& column) { return column.IsNull(row); })) {
        result.AppendNull();
      } else {
        append(arrays.elements, *arrays.rows[row], arguments, row, result);
      }
    }
    return result.Finish();
  };
}

// Elements and what they are compared with meet in one type.
Signature SearchSignature(Arguments arguments, Type result) {
  const ExprPtr wanted = arguments[1]->type.is_array() ? MakeColumn(0, arguments[1]->type.element()) : arguments[1];
  const Type element = ComparisonType(*MakeColumn(0, ArrayType(*arguments[0]).element()), *wanted);
  return {{Type::ArrayOf(element), arguments[1]->type.is_array() ? Type::ArrayOf(element) : element}, result};
}

// From 1; 0 if the value is not there.
int64_t Position(const Column& elements, Span span, const Column& values, size_t row) {
  return WithPhysical(elements.type(), [&]<typename T>() -> int64_t {
    const ColumnView<T> view = elements.view<T>();
    for (size_t i = span.begin; i < span.end; ++i) {
      if (!view.is_null(i) && view[i] == values.view<T>()[row]) return static_cast<int64_t>(i - span.begin) + 1;
    }
    return 0;
  });
}

void AddSearch(FunctionRegistry& registry, const char* name, Type result) {
  const auto resolve = [name, result](Arguments arguments) {
    if (arguments[1]->type.is_array()) Fail(ErrorCode::kBadArguments, "{} looks for one value, not an ARRAY", name);
    return SearchSignature(arguments, result);
  };
  registry.Add({name, {2}, resolve, [](Arguments, Type type) {
                  return ForEachArray(
                      type, [](const Column& all, Span span, Columns in, size_t row, ColumnBuilder& out) {
                        const int64_t position = Position(all, span, in[1], row);
                        out.AppendInteger(out.type() == kBoolean ? std::min<int64_t>(position, 1) : position);
                      });
                }});
}

Column Overlap(Columns arguments, size_t rows) {
  const ArrayElements others = ElementsOf(arguments[1]);
  return ForEachArray(kBoolean, [&](const Column& elements, Span span, Columns, size_t row, ColumnBuilder& out) {
    bool found = false;
    for (size_t i = others.rows[row]->begin; i < others.rows[row]->end && !found; ++i) {
      found = !others.elements.IsNull(i) && Position(elements, span, others.elements, i) > 0;
    }
    out.AppendInteger(found ? 1 : 0);
  })(arguments, rows);
}

void AppendElementAt(const Column& elements, Span span, Columns arguments, size_t row, ColumnBuilder& out) {
  const int64_t position = arguments[1].view<int64_t>()[row];
  const auto size = static_cast<int64_t>(span.end - span.begin);
  if (position == 0 || position > size || position < -size) return out.AppendNull();
  out.AppendValue(elements.ValueAt(position > 0 ? span.begin + position - 1 : span.end + position));
}

void AppendJoined(const Column& elements, Span span, Columns arguments, size_t row, ColumnBuilder& out) {
  std::string joined;
  Text gap;
  for (size_t i = span.begin; i < span.end; ++i) {
    if (elements.IsNull(i)) continue;
    AppendText(elements, i, joined += gap);
    gap = arguments[1].view<StringRef>()[row].view();
  }
  out.AppendString(joined);
}

// An aggregate over each row's elements.
void AddReduction(FunctionRegistry& registry, const char* name, AggregateKind kind) {
  const auto resolve = [kind](Arguments arguments) -> Signature {
    Type element = ArrayType(*arguments[0]).element();
    if (kind == AggregateKind::kSum) element = CommonType(NumericType(*MakeColumn(0, element)), kTinyInt);
    return {{Type::ArrayOf(element)}, AggregateType(kind, element)};
  };
  const auto kernel = [kind](Columns arguments, size_t rows) {
    const ArrayElements arrays = ElementsOf(arguments[0]);
    Selection owners;
    for (size_t row = 0; row < rows; ++row) {
      if (arrays.rows[row]) owners.resize(arrays.rows[row]->end, static_cast<RowIndex>(row));
    }
    const std::unique_ptr<Accumulator> accumulator = Accumulator::Make(kind, arrays.elements.type());
    accumulator->GrowTo(rows);
    if (!owners.empty()) accumulator->Update(arrays.elements, owners);
    return accumulator->Finish();
  };
  registry.Add({name, {1}, resolve, [kernel](Arguments, Type) { return kernel; }});
}

}  // namespace

Type ArrayType(const Expr& argument) {
  if (argument.type.is_array()) return argument.type;
  if (argument.type == kJson || argument.type.is_null()) return Type::ArrayOf(argument.type);
  Fail(ErrorCode::kBadArguments, "Expected an ARRAY, not {}", argument.type.ToString());
}

void AddArrayFunctions(FunctionRegistry& registry) {
  const auto add = [&](const char* name, size_t arity, auto resolve, auto make_kernel) {
    registry.Add({name,
                  {arity},
                  [resolve](Arguments arguments) { return resolve(ArrayType(*arguments[0])); },
                  [make_kernel](Arguments, Type result) -> Kernel { return make_kernel(result); }});
  };

  add(
      "array_length", 1,
      [](Type array) {
        return Signature{{array}, kBigInt};
      },
      [](Type type) { return MakeKernel(type, [](Text json) -> int64_t { return std::ssize(JsonMembers(json)); }); });
  add(
      "element_at", 2,
      [](Type array) {
        return Signature{{array, kBigInt}, array.element()};
      },
      [](Type type) { return ForEachArray(type, AppendElementAt); });
  add(
      "array_join", 2,
      [](Type array) {
        return Signature{{array, kString}, kString};
      },
      [](Type type) { return ForEachArray(type, AppendJoined); });

  registry.AddAlias("cardinality", "array_length");
  AddSearch(registry, "array_contains", kBoolean);
  AddSearch(registry, "array_position", kBigInt);
  registry.Add({"arrays_overlap",
                {2},
                [](Arguments both) {
                  return SearchSignature({{both[0], MakeCast(both[1], ArrayType(*both[1]))}}, kBoolean);
                },
                [](Arguments, Type) { return Overlap; }});
  AddReduction(registry, "array_min", AggregateKind::kMin);
  AddReduction(registry, "array_max", AggregateKind::kMax);
  AddReduction(registry, "array_sum", AggregateKind::kSum);
  registry.AddExpansion("array_avg", {1}, [](const ExprList& array) {
    return MakeCall("/", {MakeCall("array_sum", array),
                          MakeCall("array_length", {MakeCall("array_remove", {array[0], MakeNull()})})});
  });
}

}  // namespace trawl
