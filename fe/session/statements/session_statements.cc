#include <utility>

#include "core/base/text.h"
#include "fe/binder/binder.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {

namespace {

// A tool that knows only databases can give a catalog's name as one, unless a database has that name.
bool NamesCatalog(const sql::Use& use, const Snapshot& snapshot, const SessionState& session) {
  if (use.kind != sql::ObjectKind::kDatabase || use.name.size() != 1) return false;
  const std::string& name = use.name[0];
  const bool is_database =
      EqualsIgnoringCase(name, kSystemDatabase) ||
      (session.catalog.empty() ? snapshot.databases.Find(name) != nullptr : name == kCatalogDatabase);
  return !is_database && snapshot.catalogs.Find(name) != nullptr && Access(snapshot, session).Sees({name});
}

}  // namespace

void Execute(const sql::Use& use, const StatementCall& call) {
  call.services.frontends.CatchUp();
  const std::shared_ptr<const Snapshot> snapshot = call.services.catalog.snapshot();
  if (NamesCatalog(use, *snapshot, call.session)) {
    call.session.catalog = call.session.database = use.name[0];
    return;
  }
  const TableName name = use.kind == sql::ObjectKind::kDatabase ? call.session.DatabaseNamed(use.name)
                                                                : TableName{CatalogNamed(use.name[0])};
  Access(*snapshot, call.session).RequireSight(name);
  if (!name.catalog.empty()) {
    snapshot->Catalog(name.catalog);
  } else if (!name.database.empty() && name.database != kSystemDatabase) {
    snapshot->Database(name.database);
  }
  call.session.catalog = name.catalog;
  call.session.database = name.catalog.empty() || !name.database.empty() ? name.database : kCatalogDatabase;
}

// All the assignments are made, or none.
void Execute(const sql::Set& set, const StatementCall& call) {
  SessionState changed = call.session;
  for (const sql::Assignment& assignment : set.assignments) {
    const ExprPtr value =
        assignment.value ? BindConstant(*assignment.value, StatementEnvironment(call.services, changed)) : nullptr;
    if (!assignment.is_user_variable) {
      changed.variables.Set(assignment.variable, value);
    } else if (value) {
      changed.variables.SetUser(assignment.variable, value);
    } else {
      Fail(ErrorCode::kSyntax, "A user variable has no DEFAULT");
    }
  }
  call.session = std::move(changed);
}

void Execute(sql::TransactionControl control, const StatementCall& call) {
  call.session.is_read_only = control == sql::TransactionControl::kBeginReadOnly;
  call.session.has_begun = control == sql::TransactionControl::kBegin || call.session.is_read_only;
  if (std::exchange(call.session.has_written, false) && control == sql::TransactionControl::kRollback)
    Fail(ErrorCode::kCannotRollBack, "Nothing was rolled back: in Trawl each statement commits as it ends");
}

void Execute(const sql::Kill& kill, const StatementCall& call) {
  const Access access(*call.services.LatestCatalog(), call.session);
  call.services.processes.Kill(kill.connection, kill.only_query, std::bind_front(&Access::Oversees, &access));
}

}  // namespace trawl::fe
