#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <random>
#include <set>

#include "be/cache/compact_column.h"
#include "core/column/format.h"
#include "core/column/hash.h"
#include "core/column/wire.h"
#include "core/exec/group_table.h"
#include "core/exec/hash_aggregate.h"
#include "core/exec/merge.h"
#include "core/exec/sort.h"
#include "core/exec/streaming_operators.h"
#include "core/expr/build.h"

namespace trawl {
namespace {

// An integer and a string, either of which may be NULL.
using Row = std::pair<std::optional<int64_t>, std::optional<std::string>>;
const std::vector<Type> kTypes = {kBigInt, kString};

std::vector<Row> RandomRows(size_t count, int distinct, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Row> rows(count);
  for (auto& [number, text] : rows) {
    if (random() % 10 > 0) number = static_cast<int64_t>(random() % distinct) - distinct / 2;
    if (random() % 10 > 0) text = std::string(random() % 3 * 7, 'p') + std::to_string(random() % 3);
  }
  return rows;
}

Batch ToBatch(std::span<const Row> rows) {
  BatchBuilder builder(kTypes);
  for (const auto& [number, text] : rows) {
    builder.AppendRow({{number ? Value::Integer(*number) : Value(), text ? Value::Text(*text) : Value()}});
  }
  return builder.Finish();
}

Row RowAt(const Batch& batch, size_t row) {
  const Value number = batch.columns[0].ValueAt(row);
  const Value text = batch.columns[1].ValueAt(row);
  return {number.is_null() ? std::nullopt : std::optional(number.int64()),
          text.is_null() ? std::nullopt : std::optional(text.text())};
}

std::vector<Row> ToRows(const std::vector<Batch>& batches) {
  std::vector<Row> rows;
  for (const Batch& batch : batches) {
    for (size_t row = 0; row < batch.rows; ++row) rows.push_back(RowAt(batch, row));
  }
  return rows;
}

std::vector<Batch> Feed(Operator& step, std::span<const Row> rows) {
  std::vector<Batch> output;
  const auto drain = [&] {
    while (std::optional<Batch> batch = step.Next()) output.push_back(std::move(*batch));
  };
  for (size_t first = 0; first < rows.size(); first += 1000) {
    step.Add(ToBatch(rows.subspan(first, std::min<size_t>(1000, rows.size() - first))));
    drain();
  }
  step.Finish();
  drain();
  return output;
}

TEST(Engine, BatchesOfEveryEncodingCrossTheWire) {
  Batch batch = ToBatch(RandomRows(100, 50, 1)).Slice(10, 60);
  batch.columns.push_back(Column::Constant(Type::Decimal(30, 2), Value::Integer(-12345), batch.rows));
  const std::string bytes = EncodeBatch(batch);
  const Batch decoded = DecodeBatch(bytes);
  EXPECT_EQ(ToRows({decoded}), ToRows({batch}));
  EXPECT_EQ(ToText(decoded.columns[2].ValueAt(49), decoded.columns[2].type()), "-123.45");
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(DecodeBatch(bytes.substr(0, size)), Error) << size;
}

uint64_t UnmixBits(uint64_t bits) {
  constexpr uint64_t kInverse = 0xCFEE444D8B59A89B;
  for (int step = 0; step < 2; ++step) bits = (bits ^ (bits >> 32)) * kInverse;
  return bits ^ (bits >> 32);
}

TEST(Engine, GroupsKeysWhoseHashesCollide) {
  const std::vector<Type> types = {kBigInt, kBigInt};
  BatchBuilder builder(types);
  for (int64_t row = 0; row < 500; ++row) {
    const auto second = static_cast<int64_t>(UnmixBits(CombineHashes(HashValue(row % 20), 7)));
    builder.AppendRow({{Value::Integer(row % 20), Value::Integer(second)}});
  }
  const Batch batch = builder.Finish();
  ASSERT_EQ(std::ranges::count(HashRows(batch, 2), 7), 500);
  GroupTable table(types);
  for (const Selection& groups : {table.FindOrAdd(batch), table.Find(batch)}) {
    for (size_t row = 0; row < batch.rows; ++row) ASSERT_EQ(groups[row], row % 20);
  }
}

// Ranges that grow, jump, fill in and reach the ends of BIGINT take a table from its array to its slots, and back.
TEST(Engine, IntegersKeepTheirGroupsAndTheirValuesHoweverTheyLie) {
  std::mt19937_64 random(5);
  for (int round = 0; round < 200; ++round) {
    GroupTable table(std::array{kBigInt});
    std::map<Value, size_t> expected;
    const uint64_t origin = std::array<uint64_t, 3>{0, INT64_MAX, random()}[round % 3];
    for (int step = 0; step < 8; ++step) {
      const uint64_t width = uint64_t{1} << random() % (round % 4 == 0 ? 64 : 22);
      ColumnBuilder builder(kBigInt);
      for (size_t rows = random() % (step * step * 100 + 1) + 1; rows > 0; --rows) {
        random() % 50 == 0 && round % 2 == 0
            ? builder.AppendNull()
            : builder.Append(static_cast<int64_t>(origin + random() % width - width / 2));
      }
      const Column column = builder.Finish();
      const Batch keys{{column}, column.size()};
      const Selection before = step > 0 ? table.Find(keys) : Selection(keys.rows, GroupTable::kNoGroup);
      const size_t known = table.size();
      const Selection groups = table.FindOrAdd(keys);
      const Column unpacked = be::CompactColumn::Pack(column).Unpack();
      const Column received = DecodeBatch(EncodeBatch(keys)).columns[0];
      for (size_t row = 0; row < keys.rows; ++row) {
        const Value value = column.ValueAt(row);
        const size_t group = expected.try_emplace(value, expected.size()).first->second;
        ASSERT_EQ(groups[row], group);
        ASSERT_EQ(before[row], group < known ? group : GroupTable::kNoGroup);
        ASSERT_TRUE(unpacked.ValueAt(row) == value && received.ValueAt(row) == value);
      }
    }
  }
}

TEST(Engine, PartialAggregateSendsGroupsOnWhenItIsFull) {
  const std::vector<Row> rows = RandomRows(800'000, 400'000, 3);
  std::map<Row, int64_t> expected;
  for (const Row& row : rows) ++expected[row];
  for (const bool is_partial : {false, true}) {
    const AggregateSpec spec{
        {MakeColumn(0, kBigInt), MakeColumn(1, kString)}, {{AggregateKind::kCount, MakeBoolean(true)}}, is_partial};
    const QueryState query("", INT64_MAX);
    std::map<Row, int64_t> counted;
    size_t emitted = 0;
    for (const Batch& batch : Feed(*MakeHashAggregate(spec, {query}), rows)) {
      for (size_t row = 0; row < batch.rows; ++row, ++emitted)
        counted[RowAt(batch, row)] += batch.columns[2].ValueAt(row).int64();
    }
    EXPECT_TRUE(counted == expected);
    EXPECT_EQ(emitted > expected.size(), is_partial);
  }
}

TEST(Engine, SortsAndMergesAsAPlainSortDoes) {
  const QueryState query("", INT64_MAX);
  const std::vector<SortKey> keys = {{1, true, false}, {0, false, true}};
  const std::vector<Row> rows = RandomRows(30'000, 5000, 4);
  std::vector<Row> expected = rows;
  std::ranges::sort(
      expected, [](const Row& a, const Row& b) { return std::tie(b.second, a.first) < std::tie(a.second, b.first); });
  for (const uint64_t limit : {uint64_t{0}, uint64_t{1}, uint64_t{3000}, kNoLimit}) {
    EXPECT_TRUE(std::ranges::equal(ToRows(Feed(*MakeSort(kTypes, keys, limit, {query}), rows)),
                                   std::span(expected).first(std::min(limit, rows.size()))))
        << limit;
  }

  Sources parts;
  for (size_t first = 0; first < rows.size(); first += 10'000) {
    parts.push_back(
        MakeValuesSource(Feed(*MakeSort(kTypes, keys, kNoLimit, {query}), std::span(rows).subspan(first, 10'000))));
  }
  const std::unique_ptr<Source> merge = MakeSortedMerge(std::move(parts), kTypes, keys);
  std::vector<Batch> merged;
  for (Batch batch; merge->Next(batch, nullptr) == Poll::kReady;) merged.push_back(batch);
  EXPECT_TRUE(ToRows(merged) == expected);
}

TEST(Engine, ChargesAndReleasesMemory) {
  const auto account = std::make_shared<MemoryAccount>(1000);
  const MemoryScope scope(account);
  {
    Buffer<char> buffer(600);
    EXPECT_EQ(account->used(), 600);
    EXPECT_THROW(Buffer<char>(600), Error);
  }
  EXPECT_EQ(account->used(), 0);
}

}  // namespace
}  // namespace trawl
