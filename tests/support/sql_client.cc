#include "tests/support/sql_client.h"

#include <mysql.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::test {

SqlClient::SqlClient(int port, unsigned long flags, const std::string& user, const std::string& password)
    : handle_(mysql_init(nullptr), mysql_close) {
  const unsigned timeout_seconds = 120;
  mysql_options(handle(), MYSQL_OPT_READ_TIMEOUT, &timeout_seconds);
  mysql_options(handle(), MYSQL_OPT_LOCAL_INFILE, nullptr);
  if (mysql_real_connect(handle(), "127.0.0.1", user.c_str(), password.c_str(), nullptr, port, nullptr, flags) ==
      nullptr) {
    Fail(static_cast<ErrorCode>(mysql_errno(handle())), "{}", mysql_error(handle()));
  }
}

Answer SqlClient::Try(const std::string& sql) {
  Answer answer;
  if (mysql_real_query(handle(), sql.data(), sql.size()) == 0) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_use_result(handle()),
                                                                          mysql_free_result);
    while (MYSQL_ROW cells = result ? mysql_fetch_row(result.get()) : nullptr) {
      std::string& row = answer.rows.emplace_back();
      const unsigned long* sizes = mysql_fetch_lengths(result.get());
      for (unsigned i = 0; i < mysql_num_fields(result.get()); ++i) {
        row.append(i > 0 ? " | " : "").append(cells[i] != nullptr ? std::string_view(cells[i], sizes[i]) : "NULL");
      }
    }
  }
  answer.error_code = static_cast<int>(mysql_errno(handle()));
  answer.error = mysql_error(handle());
  return answer;
}

Rows SqlClient::Run(const std::string& sql) {
  Answer answer = Try(sql);
  if (answer.error_code != 0)
    Fail(ErrorCode::kOther, "{}: {}: {}", Abbreviate(sql, 300), answer.error_code, answer.error);
  return std::move(answer.rows);
}

Rows SqlClient::Sorted(const std::string& sql) {
  Rows rows = Run(sql);
  std::ranges::sort(rows);
  return rows;
}

std::string SqlClient::Text(const std::string& sql) { return JoinWith(Run(sql), "\n", std::identity()); }

std::string SqlClient::ErrorOf(const std::string& sql) {
  const Answer answer = Try(sql);
  return answer.error_code != 0 ? fmt::format("{}: {}", answer.error_code, answer.error) : "no error";
}

void SqlClient::KillQueryOf(const SqlClient& other) {
  Run(fmt::format("KILL QUERY {}", mysql_thread_id(other.handle())));
}

bool SqlClient::SeesBusyBackend() { return !Run("SHOW BACKENDS WHERE NumRunningQueries > 0").empty(); }

}  // namespace trawl::test
