#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/error.h"
#include "fe/catalog/catalog_store.h"
#include "fe/journal/file_journal.h"
#include "tests/support/process.h"

namespace trawl::fe {
namespace {

using test::ReadFile;
using test::WriteFile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class JournalFiles : public testing::Test {
 protected:
  // Opens the folder as a restart does, appends these, and returns what was there before.
  std::vector<std::string> Reopen(const std::vector<std::string>& appended = {}) {
    FileJournal journal(dir / "meta");
    std::vector<std::string> records;
    journal.Replay([&](std::string_view record, bool) {
      if (!record.empty()) records.emplace_back(record);
    });
    for (const std::string& record : appended)
      record.starts_with("image") ? journal.Checkpoint(record) : journal.Append(record);
    return records;
  }

  const test::TempDir dir;
  const std::filesystem::path log = dir / "meta/edits.log";
  const std::filesystem::path image = dir / "meta/image";
};

TEST_F(JournalFiles, DropsALastRecordThatIsTornAnywhere) {
  Reopen({"first"});
  const size_t whole = ReadFile(log).size();
  Reopen({"second"});
  const std::string bytes = ReadFile(log);
  for (size_t size = whole; size < bytes.size(); ++size) {
    // The file may have grown before its bytes were written.
    for (const size_t zeros : {size_t{0}, size + 4 <= bytes.size() ? bytes.size() - size : 0}) {
      WriteFile(log, bytes.substr(0, size) + std::string(zeros, '\0'));
      ASSERT_THAT(Reopen({"third"}), ElementsAre("first")) << size;
      ASSERT_THAT(Reopen(), ElementsAre("first", "third")) << size;
    }
  }
}

TEST_F(JournalFiles, StopsAtAnyChangedByte) {
  Reopen({"image", "first", "second"});
  for (const std::filesystem::path& path : {log, image}) {
    const std::string bytes = ReadFile(path);
    for (size_t at = 0; at < bytes.size(); ++at) {
      std::string damaged = bytes;
      damaged[at] ^= 0x10;
      WriteFile(path, damaged);
      ASSERT_THAT([&] { Reopen(); }, ThrowsMessage<Error>(AllOf(HasSubstr(path), HasSubstr("damaged")))) << at;
      ASSERT_EQ(ReadFile(path), damaged);
    }
    WriteFile(path, bytes);
  }
  EXPECT_THAT(Reopen(), ElementsAre("image", "first", "second"));
}

TEST_F(JournalFiles, StopsWhenAFileIsMissingOrOld) {
  Reopen({"first"});
  const std::string old_log = ReadFile(log);
  Reopen({"second", "image"});
  for (const std::filesystem::path& path : {log, image}) {
    const std::string bytes = ReadFile(path);
    std::filesystem::remove(path);
    EXPECT_THAT([&] { Reopen(); }, ThrowsMessage<Error>(HasSubstr("missing")));
    WriteFile(path, bytes);
  }
  WriteFile(log, old_log);
  EXPECT_THAT([&] { Reopen(); }, ThrowsMessage<Error>(HasSubstr("older than the image")));
}

TEST_F(JournalFiles, SurvivesACrashBetweenImageAndLog) {
  Reopen({"first", "second"});
  const std::string untrimmed = ReadFile(log);
  Reopen({"image"});
  WriteFile(log, untrimmed);
  EXPECT_THAT(Reopen({"third"}), ElementsAre("image"));
  EXPECT_THAT(Reopen(), ElementsAre("image", "third"));
}

TEST_F(JournalFiles, RefusesALaterFormatAndASecondOwner) {
  Reopen();
  std::string bytes = ReadFile(log);
  bytes[8] = 2;
  WriteFile(log, bytes);
  EXPECT_THAT([&] { Reopen(); }, ThrowsMessage<Error>(HasSubstr("format version 2")));
  const FileJournal owner(dir / "meta");
  EXPECT_THAT([&] { Reopen(); }, ThrowsMessage<Error>(HasSubstr("in use")));
}

TEST_F(JournalFiles, CatalogCheckpointsByItself) {
  const TableDef table{{{"c", kInt}}, {{"index", std::string(1000, 'x')}}};
  {
    CatalogStore catalog(std::make_unique<FileJournal>(dir / "meta"));
    catalog.CreateDatabase("d", false);
    for (int i = 0; i < 300; ++i) catalog.CreateTable({"", "d", std::to_string(i)}, table, {}, false);
  }
  EXPECT_LT(file_size(log), file_size(image));
  size_t tables = 0;
  CatalogStore(std::make_unique<FileJournal>(dir / "meta"))
      .snapshot()
      ->Database("d")
      .tables.ForEach([&](const auto&, const auto&) { ++tables; });
  EXPECT_EQ(tables, 300);
}

// These files hold every kind of change in format version 1. They are never written again.
TEST_F(JournalFiles, OpensFormatVersionOne) {
  std::filesystem::copy("tests/unit/meta-v1", dir / "meta");
  const std::shared_ptr<const Snapshot> catalog = CatalogStore(std::make_unique<FileJournal>(dir / "meta")).snapshot();
  const TableDef& table = *catalog->Table("shop", "orders");
  ASSERT_EQ(table.columns.size(), 3);
  EXPECT_EQ(table.columns[0].TypeName(), "varchar(8)");
  EXPECT_FALSE(table.columns[0].nullable);
  EXPECT_EQ(table.columns[0].comment, "key");
  EXPECT_EQ(table.columns[1].TypeName(), "decimal(20,4)");
  EXPECT_EQ(table.columns[2].TypeName(), "array<datetime(3)>");
  EXPECT_EQ(table.properties.at("index"), "orders");
  EXPECT_EQ(table.comment, "all orders");
  EXPECT_THAT(catalog->ArrayFields({"", "shop", "inferred"}), ElementsAre("tags"));
  EXPECT_THAT(catalog->ArrayFields({"search", "", "orders"}), ElementsAre("tags"));
  EXPECT_EQ(catalog->Catalog("search").comment, "cluster");
  EXPECT_EQ(catalog->Database("shop").tables.Find("gone"), nullptr);
  EXPECT_EQ(catalog->databases.Find("gone"), nullptr);
  EXPECT_EQ(catalog->catalogs.Find("gone"), nullptr);
  ASSERT_EQ(catalog->backends.size(), 1);
  EXPECT_EQ(catalog->backends[0].heartbeat.ToString(), "127.0.0.1:2");
  EXPECT_EQ(catalog->next_id, 10003);
}

}  // namespace
}  // namespace trawl::fe
