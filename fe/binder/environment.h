#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "fe/binder/table.h"
#include "fe/sql/ast.h"

namespace trawl::fe {

// What functions such as now() and database() say, fixed for one statement.
struct SessionFacts {
  std::string catalog;
  std::string database;  // empty for none
  std::string user;      // user@host
  std::string version;
  std::string time_zone;
  uint64_t connection_id = 0;
  int64_t now = 0;      // in microseconds since 1970
  std::string account;  // user@pattern
};

struct View {
  sql::Select select;
  sql::Name database;                // with its catalog: where the view's tables are unless they say
  std::vector<std::string> columns;  // empty for the SELECT's own names
};

// A table whose rows the frontend makes, as a query is planned.
struct SystemTable {
  std::vector<ColumnDef> columns;
  // It may leave out rows that fail these tests, which name its columns by position.
  std::function<Batch(const ExprList& tests)> make_rows;
  std::set<size_t> caseless;  // the columns that compare without regard to case
};

// What names in a statement can mean, beyond the statement itself.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual const SessionFacts& facts() const = 0;
  virtual std::optional<SystemTable> FindSystemTable(const sql::Name& name) = 0;
  virtual std::optional<View> FindView(const sql::Name& name) = 0;

  // These fail if there is none; a user variable that was never set is NULL.
  virtual std::shared_ptr<const Table> OpenTable(const sql::Name& name) = 0;
  virtual ExprPtr SystemVariable(const std::string& name) const = 0;
  virtual ExprPtr UserVariable(const std::string& name) const = 0;
};

}  // namespace trawl::fe
