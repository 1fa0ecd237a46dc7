#include <mysql.h>

#include <thread>

#include "core/base/error.h"
#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

using Protocol = ProxiedCluster;
using Result = std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)>;

TEST_F(Protocol, RunsSeveralStatementsUntilOneFails) {
  EXPECT_EQ(sql.Try("SELECT 1; SELECT 2").error_code, 1064);
  EXPECT_EQ(sql.Text("SELECT ';' ; -- the end"), ";");
  EXPECT_EQ(sql.Try("/* nothing */").error_code, 1065);

  SqlClient client = cluster.Connect(CLIENT_MULTI_STATEMENTS);
  EXPECT_EQ(client.Text("SELECT 1; SET @a = 2; SELECT nothing; SET @a = 3"), "1");
  EXPECT_EQ(mysql_next_result(client.handle()), 0);
  EXPECT_GT(mysql_next_result(client.handle()), 0);
  EXPECT_EQ(mysql_errno(client.handle()), 1054);
  EXPECT_STREQ(mysql_sqlstate(client.handle()), "42S22");
  EXPECT_EQ(client.Text("SELECT @a"), "2");
}

TEST_F(Protocol, ListsTablesWhileTheyAreDropped) {
  sql.Run("CREATE DATABASE brief");
  for (int i = 0; i < 100; ++i) sql.Run(fmt::format("CREATE VIEW brief.v{} AS SELECT 1", i));
  const std::jthread dropper([&] {
    SqlClient other = cluster.Connect();
    for (int i = 99; i >= 0; --i) other.Run(fmt::format("DROP VIEW brief.v{}", i));
  });
  while (!sql.Run("SHOW TABLES FROM brief").empty()) {
    ASSERT_EQ(sql.Try("SHOW FULL TABLES FROM brief").error, "");
    ASSERT_EQ(sql.Try("SHOW TABLE STATUS FROM brief").error, "");
  }
}

TEST_F(Protocol, EndsACommentAtAnyLineEnd) {
  for (const char* end : {"\n", "\r\n", "\r"})
    EXPECT_EQ(sql.Text(fmt::format("SELECT 1 -- one{0}+ 2 # two{0}+ 4", end)), "7");
}

TEST_F(Protocol, MasksOnlyTheStatementsThatMayHoldASecret) {
  const auto listed = [&](const std::string& text) {
    sql.Try(text);
    return sql.Text("SELECT statement FROM information_schema.queries LIMIT 1");
  };
  EXPECT_EQ(listed("SELECT date_key = 'a'"), "SELECT date_key = 'a'");
  EXPECT_EQ(listed("SELECT api_key = 'a'"), "SELECT api_key ***");
  EXPECT_EQ(listed("CREATE USER `a:` IDENTIFIED BY 'b'"), "CREATE USER `a:` IDENTIFIED BY ***");
}

TEST_F(Protocol, AnswersTheOtherCommands) {
  CreateTable();
  EXPECT_EQ(mysql_ping(sql.handle()), 0);
  EXPECT_NE(mysql_select_db(sql.handle(), "nowhere"), 0);
  EXPECT_EQ(mysql_errno(sql.handle()), 1049);
  EXPECT_EQ(mysql_select_db(sql.handle(), "test"), 0);
  const Result fields(mysql_list_fields(sql.handle(), "t", nullptr), mysql_free_result);
  ASSERT_EQ(mysql_num_fields(fields.get()), 3);
  EXPECT_STREQ(mysql_fetch_field_direct(fields.get(), 1)->name, "parity");
  EXPECT_TRUE(proxy.TakeRequests().empty());
  EXPECT_NE(mysql_refresh(sql.handle(), REFRESH_LOG), 0);
  EXPECT_EQ(mysql_errno(sql.handle()), 1047);
  sql.Run("SET @a = 1");
  EXPECT_EQ(mysql_reset_connection(sql.handle()), 0);
  EXPECT_EQ(sql.Text("SELECT @a"), "NULL");
}

TEST_F(Protocol, RefusesAStringThatIsNotUtf8) {
  EXPECT_THAT(sql.ErrorOf("SELECT ['caf\xE9'][1]"), HasSubstr("A string is not UTF-8 text (at line 1, column 9)"));
}

TEST_F(Protocol, DescribesColumns) {
  ASSERT_EQ(mysql_query(sql.handle(), "SELECT TRUE, 1 AS one, 1.50, 1e0, now(3), curdate(), 'text', NULL"), 0);
  const Result result(mysql_store_result(sql.handle()), mysql_free_result);
  const std::span fields(mysql_fetch_fields(result.get()), mysql_num_fields(result.get()));
  EXPECT_EQ(JoinWith(fields, " ",
                     [](const MYSQL_FIELD& field) {
                       return fmt::format("{}:{}:{}", field.name, int{field.type}, field.decimals);
                     }),
            "TRUE:1:0 one:3:0 1.50:246:2 1e0:5:31 now(3):12:3 curdate():10:0 text:253:0 NULL:6:0");
}

TEST_F(Protocol, CarriesPacketsOfSeveralFrames) {
  // With its length in front, the first fills one frame to the byte.
  for (const size_t size : {size_t{0xFFFFFF - 4}, size_t{20} << 20}) {
    const std::string text(size, 'x');
    EXPECT_TRUE(sql.Text(fmt::format("SELECT '{}'", text)) == text);
  }
}

TEST_F(Protocol, DescribesOnlyTheTablesThatAQueryOfColumnsNames) {
  CreateTable();
  sql.Run(CreateTableSql("direct", server.url(), "numbers"));
  EXPECT_EQ(sql.Text("SELECT count(*) FROM information_schema.columns WHERE table_name LIKE 'dir%'"), "3");
  EXPECT_EQ(sql.Text("SELECT count(*) FROM information_schema.tables WHERE table_schema = 'test'"), "2");
  EXPECT_TRUE(proxy.TakeRequests().empty());
  EXPECT_EQ(sql.Text("SELECT count(*) FROM information_schema.columns WHERE table_schema = 'test'"), "6");
  EXPECT_FALSE(proxy.TakeRequests().empty());
}

}  // namespace
}  // namespace trawl::test
