#include "fe/session/access.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::fe {

GrantScope ScopeOf(const TableName& name) {
  GrantScope scope = {name.catalog.empty() ? std::string(kDefaultCatalog) : name.catalog, name.database, name.table};
  scope.resize(name.database.empty() ? 1 : name.table.empty() ? 2 : 3);
  return scope;
}

Access::Access(const Snapshot& snapshot, const SessionState& session)
    : account_(snapshot.FindAccount(session.account.name)), client_host_(session.client_host) {
  if (!account_ || account_->key.id != session.account.id)
    Fail(ErrorCode::kAccessDenied, "Access denied for user {}: the account has been dropped",
         session.account.name.ToSql());
}

bool Access::Sees(const TableName& name) const {
  if (name.database == kSystemDatabase) return Sees({name.catalog});
  return (name.catalog.empty() && name.database.empty()) || account_->Reaches(ScopeOf(name));
}

void Access::RequireSight(const TableName& name) const {
  if (!Sees(name)) Deny("SELECT", name);
}

void Access::Require(Privileges privileges, const TableName& name) const {
  if (name.database == kSystemDatabase)
    return privileges == privilege::kSelect ? RequireSight(name) : Deny("", {name.catalog, name.database});
  if (const Privileges missing = privileges & ~account_->On(ScopeOf(name)); missing != 0)
    Deny(JoinWith(privilege::NamesOf(missing), ", ", std::identity()), name);
}

void Access::RequireAdmin(std::string_view action) const {
  if (!is_admin()) Fail(ErrorCode::kNeedsAdmin, "Access denied; you need the ADMIN privilege to {}", action);
}

void Access::Deny(std::string_view command, const TableName& name) const {
  const std::string user = AccountName{account_->key.name.user, client_host_}.ToSql();
  if (!name.table.empty())
    Fail(ErrorCode::kTableDenied, "{} command denied to user {} for table '{}'", command, user, Abbreviate(name.table));
  Fail(ErrorCode::kDatabaseDenied, "Access denied for user {} to {} '{}'", user,
       name.database.empty() ? "catalog" : "database", Abbreviate(ScopeOf(name).back()));
}

}  // namespace trawl::fe
