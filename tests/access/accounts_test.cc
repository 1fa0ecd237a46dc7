#include <gmock/gmock.h>
#include <mysql.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "tests/support/mini_cluster.h"

namespace trawl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// `reader` may read test.open, and nothing else.
class Accounts : public testing::Test {
 protected:
  Accounts() {
    for (const char* statement :
         {"CREATE TABLE open (k INT PRIMARY KEY, v INT)", "CREATE TABLE hidden AS SELECT 'secret' AS word",
          "CREATE DATABASE elsewhere", "CREATE VIEW window_on AS SELECT * FROM hidden",
          "CREATE USER reader IDENTIFIED BY 'pw'", "GRANT SELECT ON open TO reader"})
      root.Run(statement);
  }

  SqlClient As(const std::string& user, const std::string& password = "pw") {
    return SqlClient(cluster.frontend().address().port, 0, user, password);
  }

  std::string LoginError(const std::string& user, const std::string& password) try {
    As(user, password);
    return "no error";
  } catch (const Error& error) {
    return error.what();
  }

  MiniCluster cluster{{"127.0.0.1"}};
  SqlClient root = cluster.Connect();
};

TEST_F(Accounts, OnlyTheRightPasswordLogsIn) {
  EXPECT_EQ(As("reader").Text("SELECT user(), current_user()"), "reader@127.0.0.1 | reader@%");
  EXPECT_EQ(LoginError("reader", "PW"), "Access denied for user 'reader'@'127.0.0.1' (using password: YES)");
  EXPECT_EQ(LoginError("nobody", "pw"), "Access denied for user 'nobody'@'127.0.0.1' (using password: YES)");
  EXPECT_THAT(LoginError("reader", ""), HasSubstr("(using password: NO)"));
  EXPECT_THAT(LoginError("root", "guess"), HasSubstr("Access denied"));

  As("reader").Run("ALTER USER CURRENT_USER() IDENTIFIED BY 'n\\'ew é'");
  EXPECT_THAT(LoginError("reader", "pw"), HasSubstr("Access denied"));
  EXPECT_EQ(LoginError("reader", "n'ew é"), "no error");
  EXPECT_THAT(root.Text("SHOW QUERIES") + cluster.Logs() + ReadFile(cluster.meta_dir() / "edits.log"),
              Not(HasSubstr("ew é")));
}

TEST_F(Accounts, TheMostExactHostWins) {
  root.Run("CREATE USER u@'10.%' IDENTIFIED BY 'far'");
  EXPECT_THAT(LoginError("u", "far"), HasSubstr("Access denied"));
  root.Run("CREATE USER u IDENTIFIED BY 'any', u@'127.0.%' IDENTIFIED WITH mysql_native_password BY 'near'");
  EXPECT_EQ(As("u", "near").Text("SELECT current_user()"), "u@127.0.%");
  EXPECT_THAT(LoginError("u", "any"), HasSubstr("Access denied"));
  EXPECT_THAT(root.ErrorOf("CREATE USER v, w@'db.example'"), HasSubstr("A host is localhost, an IP address"));
  EXPECT_TRUE(root.Run("SHOW USERS LIKE 'v'").empty());
}

TEST_F(Accounts, AConnectionCanChangeItsUser) {
  root.Run("SET @a = 1");
  ASSERT_EQ(mysql_change_user(root.handle(), "reader", "pw", "test"), 0) << mysql_error(root.handle());
  EXPECT_EQ(root.Text("SELECT current_user(), @a, database()"), "reader@% | NULL | test");
  EXPECT_NE(mysql_change_user(root.handle(), "root", "guess", "test"), 0);
  EXPECT_NE(root.Try("SELECT 1").error_code, 0);
}

TEST_F(Accounts, EachStatementNeedsItsPrivileges) {
  root.Run("GRANT SELECT ON window_on TO reader");
  SqlClient reader = As("reader");
  reader.Run("USE test");
  for (const char* statement : {"SELECT * FROM hidden",
                                "SELECT * FROM no_such_table",
                                "SELECT * FROM window_on",
                                "EXPLAIN SELECT (SELECT word FROM hidden) FROM open",
                                "DESCRIBE hidden",
                                "DESCRIBE window_on",
                                "SHOW CREATE TABLE hidden",
                                "SHOW INDEX FROM hidden",
                                "SHOW TABLETS FROM hidden",
                                "SHOW PARTITIONS FROM hidden",
                                "INSERT INTO open VALUES (1, 1)",
                                "UPDATE open SET v = 1",
                                "DELETE FROM open",
                                "TRUNCATE open",
                                "LOAD DATA LOCAL INFILE 'x' INTO TABLE open",
                                "ALTER TABLE open ADD COLUMN w INT",
                                "CREATE INDEX i ON open (v)",
                                "DROP TABLE open",
                                "RENAME TABLE open TO shut",
                                "CREATE TABLE mine (k INT)",
                                "CREATE VIEW mine AS SELECT 1"})
    EXPECT_THAT(reader.ErrorOf(statement), StartsWith("1142")) << statement;
  for (const char* statement :
       {"USE elsewhere", "USE nowhere", "SHOW TABLES FROM elsewhere", "SHOW CREATE DATABASE elsewhere",
        "CREATE DATABASE mine", "DROP DATABASE test", "SET CATALOG es", "SHOW CREATE CATALOG es"})
    EXPECT_THAT(reader.ErrorOf(statement), StartsWith("1044")) << statement;
  EXPECT_EQ(mysql_list_fields(reader.handle(), "hidden", nullptr), nullptr);

  root.Run("GRANT ALL ON *.* TO reader");
  EXPECT_EQ(reader.Text("SELECT * FROM window_on"), "secret");
  for (const char* statement :
       {"CREATE EXTERNAL TABLE e ENGINE=ELASTICSEARCH PROPERTIES ('hosts' = '127.0.0.1:1', 'index' = 'i')",
        "CREATE CATALOG c PROPERTIES ('type' = 'es', 'hosts' = '127.0.0.1:1')",
        "ALTER TABLE open SET ('hosts' = '127.0.0.1:1')", "DROP CATALOG c", "ALTER SYSTEM ADD BACKEND '127.0.0.1:1'",
        "ALTER SYSTEM CREATE IMAGE", "SHOW BACKENDS", "SHOW FRONTENDS", "SHOW HEALTH",
        "SELECT * FROM information_schema.column_cache", "CREATE USER friend", "DROP USER reader",
        "SET PASSWORD FOR root = 'mine'", "GRANT ADMIN ON *.* TO reader", "SHOW GRANTS FOR root"})
    EXPECT_THAT(reader.ErrorOf(statement), StartsWith("1227")) << statement;
  root.Run("GRANT ADMIN ON *.* TO reader");
  EXPECT_EQ(reader.Run("SHOW BACKENDS").size(), 1);
}

TEST_F(Accounts, ADatabaseOfOnesOwnOpensNoOther) {
  root.Run("GRANT ALL ON mine.* TO reader");
  root.Run("GRANT ALTER, DROP ON hidden TO reader");
  SqlClient reader = As("reader");
  reader.Run("CREATE DATABASE mine");
  reader.Run("CREATE TABLE mine.t (word STRING)");
  for (const char* statement :
       {"CREATE TABLE mine.u AS SELECT * FROM test.hidden", "INSERT INTO mine.t SELECT * FROM test.hidden",
        "CREATE VIEW mine.v AS SELECT * FROM test.hidden", "UPDATE mine.t SET word = (SELECT word FROM test.hidden)",
        "RENAME TABLE test.hidden TO mine.u", "ALTER TABLE test.hidden RENAME mine.u"})
    EXPECT_THAT(reader.ErrorOf(statement), StartsWith("1142: SELECT command denied")) << statement;
}

TEST_F(Accounts, ListingsShowOnlyWhatIsGranted) {
  SqlClient reader = As("reader");
  EXPECT_THAT(reader.Run("SHOW DATABASES"), ElementsAre("information_schema", "test"));
  EXPECT_THAT(reader.Run("SHOW TABLES FROM test"), ElementsAre("open"));
  EXPECT_THAT(reader.Run("SHOW USERS"), ElementsAre("reader | % | Yes"));
  EXPECT_THAT(reader.Run("SELECT * FROM mysql.user"), ElementsAre("% | reader"));
  for (const std::string& table : reader.Run("SHOW TABLES FROM information_schema")) {
    const Answer answer = reader.Try("SELECT * FROM information_schema." + table);
    EXPECT_THAT(answer.error_code, testing::AnyOf(0, 1227)) << table << ": " << answer.error;  // some are for ADMIN
    const std::string text = JoinWith(answer.rows, "\n", std::identity());
    for (const char* unseen : {"hidden", "window_on", "elsewhere", "root"})
      EXPECT_THAT(text, Not(HasSubstr(unseen))) << table;
  }
  EXPECT_THAT(root.Text("SELECT * FROM information_schema.queries"), HasSubstr("hidden"));
  EXPECT_THAT(reader.ErrorOf(fmt::format("KILL {}", mysql_thread_id(root.handle()))), StartsWith("1095"));
}

TEST_F(Accounts, GrantsAreShownRevokedAndKept) {
  root.Run("GRANT LOAD_PRIV, SELECT_PRIV ON internal.elsewhere.* TO 'reader'@'%'");
  root.Run("GRANT CREATE TABLE ON DATABASE test TO USER reader");
  root.Run("ALTER SYSTEM CREATE IMAGE");
  root.Run("REVOKE DELETE, UPDATE ON ALL TABLES IN DATABASE elsewhere FROM reader");
  EXPECT_THAT(root.ErrorOf("REVOKE INSERT ON elsewhere.t FROM reader"), HasSubstr("by a wider grant"));
  EXPECT_THAT(root.ErrorOf("REVOKE DROP ON open FROM reader"), HasSubstr("no such grant"));
  EXPECT_THAT(root.ErrorOf("GRANT SELECT ON opne TO reader"), HasSubstr("did you mean 'open'"));
  for (const char* statement : {"DROP USER root", "REVOKE ALL ON *.* FROM root"})
    EXPECT_THAT(root.ErrorOf(statement), StartsWith("1396"));

  cluster.frontend().MustStart();
  root = cluster.Connect();
  SqlClient reader = As("reader");
  EXPECT_THAT(reader.Run("SHOW GRANTS"),
              ElementsAre("GRANT USAGE ON *.* TO `reader`@`%`", "GRANT SELECT, INSERT ON `elsewhere`.* TO `reader`@`%`",
                          "GRANT CREATE ON `test`.* TO `reader`@`%`", "GRANT SELECT ON `test`.`open` TO `reader`@`%`"));
  root.Run("REVOKE ALL FROM reader");
  EXPECT_THAT(reader.ErrorOf("SELECT * FROM test.open"), StartsWith("1142"));
  for (const char* statement : {"DROP USER reader", "CREATE USER reader", "GRANT ALL ON *.* TO reader"})
    root.Run(statement);
  EXPECT_THAT(reader.ErrorOf("SELECT * FROM test.open"), HasSubstr("the account has been dropped"));
}

TEST_F(Accounts, ALostPasswordOfRootsCanBeSetAnew) {
  root.Run("SET PASSWORD = PASSWORD('lost')");
  const TempDir dir;
  WriteFile(dir / "password",
            "\xEF\xBB\xBF"
            "found\r\n");
  cluster.frontend().MustStart({"--root_password_file", dir / "password"});
  EXPECT_EQ(LoginError("root", "found"), "no error");
  EXPECT_THAT(LoginError("root", ""), HasSubstr("Access denied"));
}

}  // namespace

}  // namespace trawl::test
