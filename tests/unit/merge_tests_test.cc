#include "core/expr/merge_tests.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "core/expr/build.h"
#include "core/expr/evaluate.h"

namespace trawl {
namespace {

constexpr int kValues = 41;

// Tests of two columns of one type, whose rows have a few values and NULL.
class RandomTests {
 public:
  explicit RandomTests(uint64_t seed) : random_(seed) {}

  Batch Rows() const {
    BatchBuilder rows(std::array{type_, type_});
    for (int a = 0; a <= kValues; ++a) {
      for (const int b : {0, kValues / 2, kValues}) rows.AppendRow(std::array{Literal(a)->value, Literal(b)->value});
    }
    return rows.Finish();
  }

  // Each leaves most rows undecided, so that the later ones count too.
  ExprList Operands(ExprKind connective) {
    ExprList operands(2 + random_() % 20);
    for (ExprPtr& operand : operands) {
      const ExprPtr subject = Subject();
      const bool is_or = connective == ExprKind::kOr;
      const int at = static_cast<int>(random_() % (kValues + 1));
      if (random_() % 4 == 0) {
        operand = MakeCall(is_or ? "=" : "!=", {subject, Literal(at)});
      } else {
        operand = is_or ? Narrow(subject, at) : MakeNot(Narrow(subject, at));
      }
    }
    return operands;
  }

 private:
  // The last is NULL.
  ExprPtr Literal(int number) const {
    return number >= kValues ? MakeNull(type_) : MakeCast(MakeInteger(number - kValues / 2), type_);
  }

  ExprPtr Subject() {
    if (random_() % 10 == 0) return MakeColumn(1, type_);
    return is_computed_ ? MakeCoalesce({MakeColumn(0, type_), MakeColumn(1, type_)}) : MakeColumn(0, type_);
  }

  ExprPtr Narrow(const ExprPtr& subject, int at) {
    const auto or_equal = [&](const std::string& name) { return random_() % 2 == 0 ? name : name + "="; };
    switch (random_() % 12) {
      case 0:
        return MakeIn(subject, {Literal(at), Literal(at + 2)});
      case 1:
        return MakeCall("isnull", {subject});
      case 2:
        return MakeCall(or_equal("<"), {subject, Literal(at % 3)});
      case 3:
        return MakeCall(or_equal("<"), {Literal(kValues - 1 - at % 3), subject});
      default:
        const ExprPtr high = Literal(at + static_cast<int>(random_() % 4));
        return MakeAnd({MakeCall(or_equal(">"), {subject, Literal(at)}), MakeCall(or_equal("<"), {subject, high})});
    }
  }

  std::mt19937_64 random_;
  const Type type_ = std::array{kInt, kLargeInt, kDouble, kString, Type::Decimal(9, 2), kBoolean}[random_() % 6];
  const bool is_computed_ = random_() % 3 == 0;
};

std::vector<Value> OneByOne(ExprKind connective, const ExprList& operands, const Batch& rows) {
  const Value decisive = Value::Integer(connective == ExprKind::kOr ? 1 : 0);
  std::vector<Value> results(rows.rows, Value::Integer(1 - decisive.integer()));
  for (const ExprPtr& operand : operands) {
    const Column truths = Evaluate(*operand, rows);
    for (size_t row = 0; row < rows.rows; ++row) {
      const Value truth = truths.ValueAt(row);
      if (results[row] != decisive && (truth == decisive || truth.is_null())) results[row] = truth;
    }
  }
  return results;
}

RC_GTEST_PROP(MergedTests, GiveWhatTheyWouldOneByOne, (uint64_t seed)) {
  RandomTests tests(seed);
  const Batch rows = tests.Rows();
  for (int round = 0; round < 20; ++round) {
    const ExprKind connective = round % 2 == 0 ? ExprKind::kAnd : ExprKind::kOr;
    const ExprList operands = tests.Operands(connective);
    const std::vector<Value> expected = OneByOne(connective, operands, rows);
    const ExprPtr merged = MakeTyped(connective, kBoolean, "", operands);
    const Column truths = Evaluate(*merged, rows);
    Selection passing = AllRows(rows.rows);
    for (const ExprPtr& conjunct : GroupCheapTests(SplitConjuncts(merged))) KeepWhereTrue(*conjunct, rows, passing);
    for (size_t row = 0; row < rows.rows; ++row) {
      RC_ASSERT((truths.ValueAt(row) == expected[row]));
      RC_ASSERT(std::ranges::binary_search(passing, row) == (expected[row] == Value::Integer(1)));
    }
  }
}

TEST(MergedTests, AreOneStepForEachSubject) {
  ExprList ranges = {MakeCall("isnull", {MakeColumn(0, kInt)})};
  for (int64_t i = 0; i < 100; ++i) {
    const ExprPtr column = MakeColumn(i % 2, kInt);
    ranges.push_back(
        MakeAnd({MakeCall(">", {column, MakeInteger(5 * i)}), MakeCall("<", {column, MakeInteger(5 * i + 3)})}));
  }
  EXPECT_EQ(MakeOr(ranges)->steps().size(), 3U);
  std::ranges::transform(ranges, ranges.begin(), MakeNot);
  EXPECT_EQ(GroupCheapTests(ranges).size(), 3U);
}

}  // namespace
}  // namespace trawl
