#pragma once

#include <memory>
#include <string>
#include <vector>

struct st_mysql;  // NOLINT(readability-identifier-naming): the client library's

namespace trawl::test {

// Each row is its cells with " | " between, and NULL for NULL.
using Rows = std::vector<std::string>;

struct Answer {
  Rows rows;
  int error_code = 0;
  std::string error;
};

// A connection through MariaDB Connector/C.
class SqlClient {
 public:
  // Throws if it cannot log in.
  explicit SqlClient(int port, unsigned long flags = 0, const std::string& user = "root",
                     const std::string& password = "");

  Answer Try(const std::string& sql);
  // These throw if the statement fails.
  Rows Run(const std::string& sql);
  Rows Sorted(const std::string& sql);
  // All rows, each on a line.
  std::string Text(const std::string& sql);
  // "<code>: <message>", or "no error".
  std::string ErrorOf(const std::string& sql);

  void KillQueryOf(const SqlClient& other);
  // Whether any backend runs a query.
  bool SeesBusyBackend();

  st_mysql* handle() const { return handle_.get(); }

 private:
  std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
};

}  // namespace trawl::test
