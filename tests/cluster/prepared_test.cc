#include <mysql.h>

#include <array>

#include "core/base/text.h"
#include "tests/cluster/fixture.h"

namespace trawl::test {
namespace {

// A statement of MariaDB Connector/C, which has every value converted to text.
class Statement {
 public:
  Statement(const SqlClient& client, const std::string& sql)
      : handle_(mysql_stmt_init(client.handle()), mysql_stmt_close) {
    mysql_stmt_prepare(handle(), sql.data(), sql.size());
  }

  MYSQL_STMT* handle() const { return handle_.get(); }
  std::string error() const { return fmt::format("{}: {}", mysql_stmt_errno(handle()), mysql_stmt_error(handle())); }

  void Bind(std::vector<MYSQL_BIND> parameters) const { mysql_stmt_bind_param(handle(), parameters.data()); }

  std::string Text() const {
    if (mysql_stmt_execute(handle()) != 0) return error();
    std::vector<std::array<char, 100>> cells(mysql_stmt_field_count(handle()));
    std::vector<MYSQL_BIND> binds(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      binds[i] = {.length = &binds[i].length_value,
                  .is_null = &binds[i].is_null_value,
                  .buffer = cells[i].data(),
                  .buffer_length = cells[i].size(),
                  .buffer_type = MYSQL_TYPE_STRING};
    }
    Rows rows;
    if (!binds.empty()) mysql_stmt_bind_result(handle(), binds.data());
    while (!binds.empty() && mysql_stmt_fetch(handle()) == 0) {
      rows.push_back(JoinWith(binds, " | ", [](const MYSQL_BIND& cell) {
        return cell.is_null_value != 0 ? "NULL" : std::string(static_cast<const char*>(cell.buffer), cell.length_value);
      }));
    }
    return JoinWith(rows, "\n", std::identity());
  }

 private:
  std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> handle_;
};

MYSQL_BIND Parameter(enum_field_types type, void* value) { return {.buffer = value, .buffer_type = type}; }

MYSQL_BIND Parameter(std::string& text, enum_field_types type = MYSQL_TYPE_STRING) {
  return {.buffer = text.data(), .buffer_length = text.size(), .buffer_type = type};
}

using Prepared = ProxiedCluster;

TEST_F(Prepared, BinaryRowsSayWhatTextRowsDo) {
  const std::string query =
      "SELECT TRUE, CAST(-128 AS TINYINT), CAST(-300 AS SMALLINT), -70000, NULL, -9223372036854775808, CAST(1e30 AS "
      "LARGEINT), -1.50, CAST(1.5 AS FLOAT), 1e0 / 4, DATE '2024-02-29', "
      "TIMESTAMP '2024-02-29 00:00:00', CAST('1969-12-31 23:59:59.125' AS DATETIME(3)), 'té', '', [1, 2], "
      "parse_json('{}'), CAST(NULL AS INT)";
  EXPECT_EQ(Statement(sql, query).Text(), sql.Text(query));
  EXPECT_EQ(Statement(sql, "SHOW DATABASES LIKE 'test'").Text(), "test");
}

TEST_F(Prepared, ParametersOfEveryTypeStayValues) {
  int8_t tiny = -5;
  uint64_t huge = UINT64_MAX;
  double fraction = 0.1;
  MYSQL_TIME time{2024, 2, 29, 1, 2, 3, 4};
  std::string text("' OR 1 -- \\ \\% ?\n\0;", 19);
  std::string decimal = "1.50";
  MYSQL_BIND unsigned_huge = Parameter(MYSQL_TYPE_LONGLONG, &huge);
  unsigned_huge.is_unsigned = 1;
  const Statement statement(sql, "SELECT 1-?, ?, ?, ?, ?, ? 'alias', ?, ?, '?' /* ? */");
  statement.Bind({Parameter(MYSQL_TYPE_TINY, &tiny), unsigned_huge, Parameter(MYSQL_TYPE_DOUBLE, &fraction),
                  Parameter(MYSQL_TYPE_DATETIME, &time), Parameter(MYSQL_TYPE_DATE, &time), Parameter(text),
                  Parameter(decimal, MYSQL_TYPE_NEWDECIMAL), Parameter(MYSQL_TYPE_NULL, nullptr)});
  const std::string rest =
      " | 18446744073709551615 | 0.1 | 2024-02-29 01:02:03.000004 | 2024-02-29 | " + text + " | 1.50 | NULL | ?";
  EXPECT_EQ(statement.Text(), "6" + rest);
  tiny = 1;
  EXPECT_EQ(statement.Text(), "0" + rest);
  decimal[1] = ',';
  EXPECT_THAT(statement.Text(), HasSubstr("which is no number"));
}

TEST_F(Prepared, AreDescribedAtOnceAndPushedDownForTheirValues) {
  CreateTable();
  EXPECT_THAT(Statement(sql, "SELECT nope FROM t WHERE n = ?").error(), HasSubstr("1054"));
  EXPECT_THAT(Statement(sql, "SELEC 1").error(), HasSubstr("1064"));
  EXPECT_THAT(Statement(sql, "SELECT ?; SELECT 2").error(), HasSubstr("only one statement"));
  const Statement statement(sql, "SELECT n, parity FROM t WHERE n > ? ORDER BY n LIMIT ?, ?");
  EXPECT_EQ(mysql_stmt_field_count(statement.handle()), 2);
  double after = 4711;
  double one = 1;
  statement.Bind(
      {Parameter(MYSQL_TYPE_DOUBLE, &after), Parameter(MYSQL_TYPE_DOUBLE, &one), Parameter(MYSQL_TYPE_DOUBLE, &one)});
  EXPECT_EQ(statement.Text(), "4713 | odd");
  EXPECT_FALSE(RequestsWith("4712").empty());
}

TEST_F(Prepared, TakeLongDataOnce) {
  sql.Run("CREATE TABLE notes (body STRING)");
  std::string note = "short";
  const Statement insert(sql, "INSERT INTO notes VALUES (?)");
  insert.Bind({Parameter(note)});
  const std::string piece(100'000, '\'');
  for (int i = 0; i < 3; ++i) mysql_stmt_send_long_data(insert.handle(), 0, piece.data(), piece.size());
  EXPECT_EQ(insert.Text() + insert.Text(), "");
  EXPECT_EQ(mysql_stmt_affected_rows(insert.handle()), 1);
  EXPECT_THAT(sql.Sorted("SELECT length(body) FROM notes"), ElementsAre("300000", "5"));
}

TEST_F(Prepared, AreLimitedInSize) {
  const std::string large = fmt::format("SET @a = ? /* {} */", std::string(50 << 20, ' '));
  std::optional<Statement> first(std::in_place, sql, large);
  const Statement second(sql, large);
  EXPECT_THAT(Statement(sql, large).error(), HasSubstr("1461"));
  first.reset();
  EXPECT_EQ(Statement(sql, large).error(), "0: ");
}

}  // namespace

}  // namespace trawl::test
