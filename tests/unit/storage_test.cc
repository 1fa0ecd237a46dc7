#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <optional>
#include <random>

#include "be/storage/compaction.h"
#include "be/storage/page_codec.h"
#include "be/storage/tablet_store.h"
#include "core/base/text.h"
#include "core/column/format.h"
#include "core/column/hash.h"
#include "fe/catalog/catalog_store.h"
#include "fe/journal/file_journal.h"
#include "tests/support/process.h"

namespace trawl::be {
namespace {

using testing::ElementsAre;

RC_GTEST_PROP(Page, ReadsBack, (uint64_t seed)) {
  std::mt19937_64 random(seed);
  for (const Type type : {kBoolean, kBigInt, kLargeInt, kDouble, kString}) {
    const size_t rows = 1 + random() % (random() % 2 == 0 ? kPageRows : 10);
    const uint64_t mask = UINT64_MAX >> (random() % 64);
    const uint64_t step = random() % 2 * random() % 1000;
    const uint64_t base = random() % 2 * random();
    const uint64_t null_one_in = 1 + random() % 2 * random() % 9;
    const bool has_nulls = random() % 2 == 0;
    ColumnBuilder builder(type);
    for (size_t row = 0; row < rows; ++row) {
      const auto bits = static_cast<int64_t>(base + row * step + (random() & mask));
      builder.AppendValue(has_nulls && random() % null_one_in == 0 ? Value()
                          : type == kString   ? Value::Text(std::string(bits & 15, 'x') + std::to_string(bits))
                          : type == kDouble   ? Value::Double(static_cast<double>(bits) / 3)
                          : type == kLargeInt ? Value::Integer(Int128{bits} * static_cast<int64_t>(mask / 2))
                                              : Value::Integer(type == kBoolean ? bits & 1 : bits));
    }
    const Column column = builder.Finish();
    const Column read = DecodePage(EncodePage(column, static_cast<olap::Compression>(random() % 3)), type, rows);
    for (size_t row = 0; row < rows; ++row)
      RC_ASSERT(ToText(read.ValueAt(row), type) == ToText(column.ValueAt(row), type));
  }
}

TEST(ColumnCache, KeepsWhatIsUsedAgainThroughALargeScan) {
  ColumnCache cache(100'000);
  int loads = 0;
  const auto get = [&](uint64_t page) {
    cache.Get({1, page}, [&] {
      return ++loads, CompactColumn(Column::Constant(kString, Value::Text(std::string(10'000, 'x')), 1));
    });
  };
  for (const uint64_t page : {0, 0}) get(page);
  for (uint64_t page = 1; page <= 100; ++page) get(page);
  get(0);
  EXPECT_EQ(loads, 101);
  get(1);
  EXPECT_EQ(loads, 102);
}

class Store : public testing::Test {
 protected:
  std::vector<std::string> RowsOf(const Rowsets& rowsets, const olap::Schema& schema, const olap::Shape& shape) {
    std::vector<std::string> rows;
    RowsetMaker(schema, store->blobs(), cache, job).ReadMerged(rowsets, shape, [&](const Batch& batch) {
      for (size_t row = 0; row < batch.rows; ++row)
        rows.push_back(JoinWith(batch.columns, " ",
                                [&](const Column& column) { return ToText(column.ValueAt(row), column.type()); }));
    });
    return rows;
  }

  const test::TempDir dir;
  ColumnCache cache{1 << 20};
  const QueryState job{"", INT64_MAX};
  std::optional<TabletStore> store;
};

// A tablet of a table (k PRIMARY KEY, v), in which a write gives its keys its version as their value.
class KeyedTablet : public Store {
 protected:
  KeyedTablet() {
    store.emplace(dir / "store", cache, 1);
    store->Create({1}, schema);
  }

  bool Write(int64_t base, int64_t version, const std::vector<int>& keys) {
    const olap::Shape shape = olap::StagedShape(*schema);
    BatchBuilder rows(shape.types());
    for (const int key : keys)
      rows.AppendRow(std::vector{Value::Integer(key), Value::Integer(0), Value::Integer(0), Value::Integer(version)});
    std::string bytes;
    SegmentWriter writer(shape, schema->compression, [&](std::string_view more) { bytes += more; });
    writer.Add(rows.Finish());
    writer.Finish();
    store->Stage("query", 1, false, BlobStore::NewId(), bytes);
    return store->Commit({"query", version, schema->Encode(), {{1, base, 1}}}).refusals.empty();
  }

  Rowsets At(int64_t version) { return store->Get(1)->At(version)->rowsets; }
  std::vector<std::string> Rows(int64_t version) { return RowsOf(At(version), *schema, olap::RowShape(*schema)); }
  void Merge(const Rowsets& inputs) {
    MergeRowsets(*store->Get(1), inputs, RowsetMaker(*schema, store->blobs(), cache, job));
  }

  const SchemaPtr schema = std::make_shared<const olap::Schema>(
      olap::Schema{1, olap::KeyModel::kPrimary, {{1, {"k", kInt}}, {2, {"v", kBigInt}}}, {1}});
};

TEST_F(KeyedTablet, ACompactionKeepsWhatWasDeletedWhileItRan) {
  Write(0, 1, {1, 3, 5});
  Write(1, 2, {2, 4});
  const Rowsets inputs = At(2);
  Write(2, 3, {3, 4});
  Merge(inputs);
  EXPECT_EQ(At(3).size(), 2);
  EXPECT_THAT(Rows(3), ElementsAre("1 1", "2 2", "3 3", "4 3", "5 1"));
  EXPECT_THAT(Rows(2), ElementsAre("1 1", "2 2", "3 1", "4 2", "5 1"));
}

TEST_F(KeyedTablet, AVersionThatWasNeverLoggedLeavesNoTrace) {
  Write(0, 1, {1, 2});
  Write(1, 2, {3, 4});
  Write(2, 3, {1, 3});
  const Rowsets inputs = {At(3)[0], At(3)[1]};
  EXPECT_TRUE(Write(2, 5, {9}));
  Merge(inputs);
  EXPECT_FALSE(Write(2, 4, {7})) << "a late commit must not undo a later one";
  store->Settle({{1, 3, 2}});
  EXPECT_THAT(Rows(5), ElementsAre("1 1", "2 1", "3 2", "4 2", "9 5"));
  EXPECT_FALSE(Write(6, 7, {7})) << "it has missed a write";
}

// These folders were written in format version 1, and are never written again.
TEST_F(Store, OpensFormatVersionOne) {
  std::filesystem::copy("tests/unit/olap-v1", dir / "v1", std::filesystem::copy_options::recursive);
  store.emplace(dir / "v1/storage", cache, 1);
  const std::shared_ptr<const fe::Snapshot> catalog =
      fe::CatalogStore(std::make_unique<fe::FileJournal>(dir / "v1/meta")).snapshot();
  EXPECT_NE(catalog->Database("shop").labels.Find("first"), nullptr);
  const auto rowsets_of = [&](const fe::TabletDef& tablet) {
    return store->Get(tablet.id)->At(tablet.version)->rowsets;
  };

  const fe::OlapTablePtr typed = catalog->OlapTable({"", "shop", "typed"});
  const olap::Schema& schema = *typed->schema;
  std::vector<std::string> rows;
  const std::vector<fe::TabletDef>& tablets = typed->partitions.at(0)->tablets;
  for (size_t bucket = 0; bucket < tablets.size(); ++bucket) {
    std::ranges::move(RowsOf(rowsets_of(tablets[bucket]), schema, olap::RowShape(schema)), std::back_inserter(rows));
    for (const RowsetPtr& rowset : rowsets_of(tablets[bucket])) {
      const Batch keys = rowset->segment->Read(olap::IdentityShape(schema).fields, 0, nullptr);
      for (const uint64_t hash : HashRows(keys, keys.columns.size())) EXPECT_EQ(ShareOf(hash, tablets.size()), bucket);
    }
  }
  EXPECT_THAT(rows, testing::UnorderedElementsAre("1 short 1 -1.25 0.5 2024-03-01 [1,null] 7",
                                                  "2 longer than twelve bytes 0 9.00 NULL NULL NULL 7",
                                                  "NULL NULL NULL NULL NULL NULL NULL 7"));

  const fe::OlapTablePtr many = catalog->OlapTable({"", "shop", "many"});
  const Rowsets rowsets = rowsets_of(many->partitions.at(0)->tablets.at(0));
  ASSERT_EQ(rowsets.size(), 1);
  EXPECT_TRUE(rowsets[0]->segment->blob()->is_file());
  rows = RowsOf(rowsets, *many->schema,
                {{olap::FieldOf(*many->schema, 1), olap::FieldOf(*many->schema, 2), olap::FieldOf(*many->schema, 3)}});
  ASSERT_EQ(rows.size(), 4999);
  for (int64_t i = 1; i < 5000; ++i)
    ASSERT_EQ(rows[i - 1], fmt::format("{} {} word{}", i, i * i * i * i * i % 1'000'000'000'000'000'003, i % 3));
  const olap::IndexDef& index = many->schema->indexes.at(0);
  rows = RowsOf({RowsetMaker::Bare(rowsets[0]->indexes.at(index.id))}, *many->schema,
                olap::IndexShape(*many->schema, index));
  EXPECT_EQ(rows.back(), "word2 4997");
}

}  // namespace
}  // namespace trawl::be
