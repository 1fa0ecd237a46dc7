#include <set>

#include "core/base/text.h"
#include "fe/binder/binder.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {

void Execute(const sql::CreateView& create, const StatementCall& call) {
  const TableName name = InDefaultCatalog(call.session.TableNamed(create.name));
  // Its tables are looked for where they were when it was written.
  const TableName home = call.session.database.empty() ? name : TableName{call.session.catalog, call.session.database};
  ViewDef view{
      create.text, {home.catalog.empty() ? std::string(kDefaultCatalog) : home.catalog, home.database}, create.columns};
  SessionState at_home = call.session;
  at_home.catalog = home.catalog;
  at_home.database = home.database;
  StatementEnvironment environment(call.services, at_home);
  const std::vector<ColumnDef> result = BindSelect(create.select, environment).result;
  if (!view.columns.empty() && view.columns.size() != result.size())
    Fail(ErrorCode::kColumnCount, "The view names {} columns, but its SELECT gives {}", view.columns.size(),
         result.size());
  std::set<std::string> seen;
  for (size_t i = 0; i < result.size(); ++i) {
    const std::string& column = view.columns.empty() ? result[i].name : view.columns[i];
    if (!seen.insert(ToLower(column)).second) Fail(ErrorCode::kDuplicateColumn, "Duplicate column name '{}'", column);
  }
  call.services.catalog.PutView(name, view, create.replaces, create.if_not_exists);
}

}  // namespace trawl::fe
