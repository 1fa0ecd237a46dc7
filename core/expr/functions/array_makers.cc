// The functions that give arrays.
#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/column/format.h"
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
using Members = std::vector<JsonMember>;

std::string ArrayOf(std::span<const JsonMember> members) {
  return fmt::format("[{}]", JoinWith(members, ",", [](const JsonMember& member) { return member.value; }));
}

// Sorts each row's elements, NULLs first; or keeps the first of each value, in place.
Column Rearrange(const Column& column, bool distinct) {
  ArrayElements arrays = SplitArrays(column, column.type().element());
  Selection kept;
  WithPhysical(arrays.elements.type(), [&]<typename T> {
    const ColumnView<T> view = arrays.elements.view<T>();
    const auto key = [&](RowIndex i) { return std::pair(!view.is_null(i), view[i]); };
    std::vector<RowIndex> order;
    for (std::optional<Span>& span : arrays.rows) {
      if (!span) continue;
      order.resize(span->end - span->begin);
      std::iota(order.begin(), order.end(), static_cast<RowIndex>(span->begin));
      std::ranges::sort(order, {}, [&](RowIndex i) { return std::pair(key(i), i); });
      if (distinct) {
        order.erase(std::unique(order.begin(), order.end(), [&](RowIndex a, RowIndex b) { return key(a) == key(b); }),
                    order.end());
        std::ranges::sort(order);
      }
      span = Span{kept.size(), kept.size() + order.size()};
      kept.append(order);
    }
  });
  arrays.elements = arrays.elements.Take(Share(std::move(kept)));
  return JoinArrays(arrays);
}

Kernel ConstructorKernel(Arguments, Type type) {
  return [type](Columns arguments, size_t rows) {
    ColumnBuilder result(type);
    std::string text;
    for (size_t row = 0; row < rows; ++row) {
      text.assign(1, '[');
      for (const Column& element : arguments) {
        if (text.size() > 1) text += ',';
        AppendJson(element, row, text);
      }
      result.AppendString(text += ']');
    }
    return result.Finish();
  };
}

std::string SplitToArray(Text text, Text separator) {
  std::string json = "[";
  for (const Text part : separator.empty() ? std::vector{text} : Split(text, separator)) {
    AppendJsonString(part, json += json.size() > 1 ? "," : "");
  }
  return json += ']';
}

std::string Concatenate(Text a, Text b) {
  CheckResultSize(a.size() + b.size());
  return fmt::format("{}{}{}", a.substr(0, a.size() - 1), a.size() > 2 && b.size() > 2 ? "," : "", b.substr(1));
}

// A negative position counts from the end.
std::string Slice(Text array, int64_t position, int64_t count) {
  const Members members = JsonMembers(array);
  const int64_t size = std::ssize(members);
  const int64_t begin = position > 0 ? position - 1 : size + position;
  if (begin < 0 || begin >= size) return "[]";
  return ArrayOf(std::span(members).subspan(begin, std::clamp<int64_t>(count, 0, size - begin)));
}

// Equal elements of one type have the same text.
std::string Sift(Text array, Text others, bool keeps_shared) {
  std::unordered_set<Text> listed;
  for (const JsonMember& other : JsonMembers(others)) listed.insert(other.value);
  Members members = JsonMembers(array);
  std::erase_if(members, [&](const JsonMember& member) {
    return keeps_shared ? listed.erase(member.value) == 0 : listed.contains(member.value);
  });
  return ArrayOf(members);
}

std::optional<std::string> Generate(int64_t first, int64_t last, int64_t step) {
  if (step == 0) return std::nullopt;
  std::string array = "[";
  for (Int128 value = first; step > 0 ? value <= last : value >= last; value += step) {
    fmt::format_to(std::back_inserter(array), "{}{}", value == first ? "" : ",", static_cast<int64_t>(value));
    CheckResultSize(array.size());
  }
  return array += ']';
}

// As a search server reads a field: a lone value is one, arrays are flattened, and nulls are none.
void CollectValues(Text json, Members& values) {
  if (json[0] != '[' && json != "null") values.push_back({{}, json});
  if (json[0] != '[') return;
  for (const JsonMember& member : JsonMembers(json)) CollectValues(member.value, values);
}

Signature OfCommonType(Arguments arguments) {
  const Type type = CommonType(ArrayType(*arguments[0]), ArrayType(*arguments[1]));
  return {{type}, type};
}

}  // namespace

void AddArrayMakers(FunctionRegistry& registry) {
  const auto add = [&](const char* name, size_t arity, auto resolve, auto function) {
    registry.Add(
        {name, {arity}, std::move(resolve), [function](Arguments, Type type) { return MakeKernel(type, function); }});
  };
  const auto same_type = [](Arguments arguments) {
    return Signature{{ArrayType(*arguments[0]), kBigInt}, ArrayType(*arguments[0])};
  };
  const auto of_elements = [](Arguments elements) -> Signature {
    const Type element = CommonType(elements).is_array() ? kJson : CommonType(elements);
    return {{element}, Type::ArrayOf(element)};
  };
  registry.Add({"array", {0, Arity::kAny}, of_elements, ConstructorKernel});
  for (const bool distinct : {false, true}) {
    registry.Add({distinct ? "array_distinct" : "array_sort", {1}, same_type, [distinct](Arguments, Type) {
                    return [distinct](Columns in, size_t) { return Rearrange(in[0], distinct); };
                  }});
  }
  add("split", 2, Fixed({{kString}, Type::ArrayOf(kString)}),
      [](Text text, Text by) { return SplitToArray(text, by); });
  add("array_slice", 3, same_type,
      [](Text array, int64_t position, int64_t count) { return Slice(array, position, count); });
  add("array_reverse", 1, same_type, [](Text array) {
    Members members = JsonMembers(array);
    std::ranges::reverse(members);
    return ArrayOf(members);
  });
  add("array_concat", 2, OfCommonType, [](Text a, Text b) { return Concatenate(a, b); });
  add("array_intersect", 2, OfCommonType, [](Text a, Text b) { return Sift(a, b, true); });
  add("$array_without", 2, OfCommonType, [](Text a, Text b) { return Sift(a, b, false); });
  add("array_generate", 3, Fixed({{kBigInt}, Type::ArrayOf(kBigInt)}),
      [](int64_t first, int64_t last, int64_t step) { return Generate(first, last, step); });
  add("$json_values", 1, Fixed({{kJson}, Type::ArrayOf(kJson)}), [](Text json) {
    Members values;
    CollectValues(json, values);
    return ArrayOf(values);
  });
  registry.AddDefault("array_slice", 2, [] { return MakeInteger(INT64_MAX); });
  registry.AddDefault("array_generate", 2, [] { return MakeInteger(1); });
  registry.AddFold("array_concat");
  for (const auto& [name, of_arrays] :
       {std::pair("array_append", "array_concat"), {"array_remove", "$array_without"}}) {
    registry.AddExpansion(name, {2}, [of_arrays = of_arrays](const ExprList& all) {
      return MakeCall(of_arrays, {all[0], MakeCall("array", {all[1]})});
    });
  }
}

}  // namespace trawl
