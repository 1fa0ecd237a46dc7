#include "core/expr/value_ranges.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <optional>
#include <random>

#include "core/expr/build.h"
#include "core/expr/evaluate.h"

namespace trawl {
namespace {

ExprPtr AnyPredicate(std::mt19937_64& random, int depth) {
  const auto number = [&] {
    return random() % 12 == 0 ? MakeNull(kInt) : MakeInteger(static_cast<int64_t>(random() % 9) - 4);
  };
  const ExprPtr column = MakeColumn(random() % 4 == 0 ? 1 : 0, kInt);
  const ExprPtr operand = random() % 3 == 0 ? MakeCall("div", {column, MakeInteger(2)}) : column;
  const char* comparison = std::array{"=", "!=", "<", "<=", ">", ">="}[random() % 6];
  switch (random() % (depth > 0 ? 9 : 6)) {
    case 0:
      return MakeCall("isnull", {operand});
    case 1:
      return MakeIn(operand, {number(), number(), number()});
    case 2:
      return MakeCall(comparison, {number(), operand});
    case 3:
      return MakeCall(comparison, {operand, random() % 2 == 0 ? MakeNumber("1.5") : MakeColumn(1, kInt)});
    case 6:
      return MakeNot(AnyPredicate(random, depth - 1));
    case 7:
      return MakeAnd({AnyPredicate(random, depth - 1), AnyPredicate(random, depth - 1)});
    case 8:
      return MakeOr({AnyPredicate(random, depth - 1), AnyPredicate(random, depth - 1)});
    default:
      return MakeCall(comparison, {operand, number()});
  }
}

RC_GTEST_PROP(ValueRanges, HoldEveryValueThatPasses, (uint64_t seed)) {
  std::mt19937_64 random(seed);
  BatchBuilder pairs(std::array{kInt, kInt});
  const auto value = [](int number) { return number == -10 ? Value() : Value::Integer(number); };
  for (int i = 0; i < 21 * 21; ++i) pairs.AppendRow(std::array{value(i / 21 - 10), value(i % 21 - 10)});
  const Batch all = pairs.Finish();
  for (int round = 0; round < 20; ++round) {
    const ExprPtr predicate = AnyPredicate(random, 4);
    const ValueRanges ranges = ValueRanges::Of({predicate}, 0);
    const std::optional<std::vector<Value>> points = ranges.Points();
    const Batch passing = FilterBatch(*predicate, all);
    const auto [begin, end] = ranges.RowsWithin(all.columns[0]);
    RC_ASSERT(FilterBatch(*predicate, all.Slice(begin, end)).rows == passing.rows);
    for (size_t row = 0; row < passing.rows; ++row) {
      const Value passed = passing.columns[0].ValueAt(row);
      RC_ASSERT((passed.is_null() ? ranges.has_null() : ranges.Overlaps(passed, &passed)));
      RC_ASSERT((!points || std::ranges::count(*points, passed) == 1));
    }
  }
}

TEST(ValueRanges, HoldNoOthersWhereTheTestsAreSimple) {
  const ExprPtr column = MakeColumn(0, kString);
  const ValueRanges ranges =
      ValueRanges::Of({MakeCall("like", {column, MakeString("ab%")}), MakeCall("!=", {column, MakeString("abc")})}, 0);
  for (const char* text : {"aa", "ab", "abc", "abcd", "abé", "ac"}) {
    const Value value = Value::Text(text);
    EXPECT_EQ(ranges.Overlaps(value, &value), value.text().starts_with("ab") && value.text() != "abc") << text;
  }
  EXPECT_FALSE(ranges.has_null());
}

}  // namespace
}  // namespace trawl
