// What the binder puts before and after the aggregates that keep a state. No statement can name these.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/text.h"
#include "core/column/batch.h"
#include "core/column/decimal.h"
#include "core/column/hash.h"
#include "core/expr/aggregates/record.h"
#include "core/expr/aggregates/states.h"
#include "core/expr/functions/families.h"
#include "core/expr/json_text.h"
#include "core/expr/kernel.h"

namespace trawl {
namespace {

using Text = std::string_view;
using Columns = std::span<const Column>;

// The arguments are the value, and then for each key: itself, whether it descends, whether NULLs come first.
Column RecordsOf(Columns arguments, size_t rows) {
  const auto flag = [&](size_t i) { return rows > 0 && arguments[i].view<uint8_t>()[0] != 0; };
  std::vector<RecordKey> keys;
  for (size_t i = 1; i < arguments.size(); i += 3) keys.push_back({&arguments[i], flag(i + 1), flag(i + 2)});
  return MakeRecords(arguments[0], keys);
}

// The arguments are lists of records, a NULL of the type of their values, and whether repeats are dropped.
ArrayElements ValuesOf(Columns arguments, size_t rows) {
  ArrayElements arrays;
  ColumnBuilder values(arguments[1].type());
  for (size_t row = 0; row < rows; ++row) {
    const size_t begin = values.size();
    for (const Record& record :
         SortedRecords(arguments[0].view<StringRef>()[row].view(), arguments[2].view<uint8_t>()[row] != 0))
      record.AppendValueTo(values);
    arrays.rows.push_back(values.size() > begin ? std::optional(ArrayElements::Span{begin, values.size()})
                                                : std::nullopt);
  }
  arrays.elements = values.Finish();
  return arrays;
}

Kernel ValueOfKernel(Arguments, Type type) {
  return [type](Columns arguments, size_t rows) {
    ColumnBuilder values(type);
    for (size_t row = 0; row < rows; ++row) {
      const std::vector<Record> one = SortedRecords(arguments[0].view<StringRef>()[row].view(), false);
      one.empty() ? values.AppendNull() : one[0].AppendValueTo(values);
    }
    return values.Finish();
  };
}

template <typename T>
Buffer<T> Unpack(Text list) {
  Buffer<T> values(list.size() / sizeof(T));
  std::memcpy(values.data(), list.data(), list.size());
  return values;
}

// `share` is a DECIMAL, as 0.07 * 100 is not 7 in doubles.
Kernel ContinuousKernel(Arguments arguments, Type type) {
  return MakeKernel(type, [whole = PowerOfTen(arguments[1]->type.scale)](Text list, int64_t share) {
    Buffer<double> values = Unpack<double>(list);
    const Int128 position = Int128{share} * (std::ssize(values) - 1);
    double* below = values.begin() + static_cast<size_t>(position / whole);
    std::nth_element(values.begin(), below, values.end());
    if (position % whole == 0) return *below;
    return std::lerp(*below, *std::min_element(below + 1, values.end()),
                     static_cast<double>(position % whole) / static_cast<double>(whole));
  });
}

Kernel DiscreteKernel(Arguments arguments, Type type) {
  return WithPhysical(type, [&]<typename T> {
    if constexpr (std::is_same_v<T, StringRef>) {
      return NullKernel(type);  // the binder refuses them
    } else {
      return MakeKernel(
          type, [whole = PowerOfTen(arguments[1]->type.scale)](Text list, int64_t share, bool descending) {
            Buffer<T> values = Unpack<T>(list);
            const auto count = static_cast<size_t>(
                std::max<Int128>(DivideRounding(Int128{share} * std::ssize(values), whole, Rounding::kCeiling), 1));
            T* wanted = descending ? values.end() - count : values.begin() + count - 1;
            std::nth_element(values.begin(), wanted, values.end());
            return *wanted;
          });
    }
  });
}

Kernel HashKernel(Arguments arguments, Type type) {
  return WithPhysical(arguments[0]->type, [type]<typename T> {
    return MakeKernel(type, [](const T& value) { return static_cast<int64_t>(CombineHashes(HashValue(value), 0)); });
  });
}

}  // namespace

void AddAggregateSteps(FunctionRegistry& registry) {
  const auto add = [&](const char* name, auto result_of, std::function<Kernel(Arguments, Type)> make_kernel) {
    registry.Add({name,
                  {1, Arity::kAny},
                  [result_of](Arguments all) {
                    return Signature{TypesOf(all), result_of(all)};
                  },
                  std::move(make_kernel)});
  };
  const auto gives = [](Type type) { return [type](Arguments) { return type; }; };
  const auto type_of_last = [](Arguments all) { return all.back()->type; };
  add("$record", gives(kString), [](Arguments, Type) { return RecordsOf; });
  add("$value_of", type_of_last, ValueOfKernel);
  add(
      "$values_of", [](Arguments all) { return Type::ArrayOf(all[1]->type); },
      [](Arguments, Type) {
        return [](Columns arguments, size_t rows) { return JoinArrays(ValuesOf(arguments, rows)); };
      });
  add("$percentile_cont", gives(kDouble), ContinuousKernel);
  add("$percentile_disc", type_of_last, DiscreteKernel);
  add("$hash", gives(kBigInt), HashKernel);
  registry.Add("$joined", {{kString, kString, kBoolean}, kString},
               MakeKernel(kString, [](Text list, Text separator, bool distinct) {
                 return JoinWith(SortedRecords(list, distinct), separator,
                                 [](const Record& record) { return record.text(); });
               }));
  registry.Add("$variance", {{kString, kBigInt}, kDouble},
               MakeKernel(kDouble, [](Text state, int64_t lost) { return VarianceOf(state, lost); }));
  registry.Add("$distinct_count", {{kString}, kBigInt},
               MakeKernel(kBigInt, [](Text state) { return DistinctCountOf(state); }));
}

}  // namespace trawl
