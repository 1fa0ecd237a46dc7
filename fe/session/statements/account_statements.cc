#include <algorithm>

#include "core/base/random.h"
#include "core/base/text.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {
namespace {

using Action = sql::ChangeAccounts::Action;

std::vector<AccountName> NamesOf(const std::vector<sql::AccountName>& written, const SessionState& session) {
  std::vector<AccountName> names(written.size());
  std::ranges::transform(written, names.begin(),
                         [&](const sql::AccountName& name) { return session.AccountNamed(name); });
  return names;
}

Account NewAccount(const AccountName& name, const std::string& password) {
  CheckName(name.user);
  CheckName(name.host);
  if (name.user.find(':') != std::string::npos)
    Fail(ErrorCode::kCannotChangeAccount, "A user's name has no colon, which HTTP could not send");
  const char* allowed = name.host.find(':') != std::string::npos ? "0123456789abcdef:%_" : "0123456789.%_";
  if (name.host != "localhost" && name.host.find_first_not_of(allowed) != std::string::npos)
    Fail(ErrorCode::kCannotChangeAccount,
         "A host is localhost, an IP address, or a pattern such as '10.1.%'; '{}' is not", name.host);
  return {{name, static_cast<int64_t>(RandomBits() >> 1 | 1)}, Password::Of(password)};
}

[[noreturn]] void FailOnAccount(const AccountName& name, std::string_view problem) {
  Fail(ErrorCode::kCannotChangeAccount, "The account {} {}", Abbreviate(name.ToSql(), 300), problem);
}

// A catalog or a table must exist to be granted, which catches a slip of the hand. A database may be one to create.
GrantScope ScopeOf(const sql::Grant& grant, const SessionState& session, const Snapshot& snapshot) {
  if (!grant.kind) return {};
  const TableName name = grant.kind == sql::ObjectKind::kTable ? session.TableNamed(grant.name)
                         : grant.kind == sql::ObjectKind::kDatabase
                             ? session.DatabaseNamed(grant.name)
                             : TableName{grant.name.empty() ? session.catalog : CatalogNamed(grant.name[0])};
  if (name.database == kSystemDatabase)
    Fail(ErrorCode::kNotSupported, "Every account may read {}, and sees there what it has privileges on",
         kSystemDatabase);
  if (!grant.revokes && !name.catalog.empty()) snapshot.Catalog(name.catalog);
  if (!grant.revokes && name.catalog.empty() && !name.table.empty()) snapshot.Table(name.database, name.table);
  GrantScope scope = fe::ScopeOf(name);
  std::ranges::for_each(scope, CheckName);
  return scope;
}

// A REVOKE that left the privilege in place would be worse than one that fails.
void Revoke(const sql::Grant& grant, Privileges privileges, const GrantScope& scope, Account& account) {
  if (account.key.id == Account::kRootId) FailOnAccount(account.key.name, "keeps all of its privileges");
  if (privileges == privilege::kAll && scope.empty()) privileges |= privilege::kAdmin;
  bool had_any = grant.is_of_every_scope;
  for (auto& [where, held] : account.grants) {
    if (!grant.is_of_every_scope && where != scope) continue;
    had_any |= (held & privileges) != 0;
    held &= ~privileges;
  }
  std::erase_if(account.grants, [](const auto& entry) { return entry.second == 0; });
  const bool has_wider = (account.On(scope) & privileges) != 0;
  if (!had_any || has_wider) {
    Fail(ErrorCode::kNoSuchGrant, "{} {}; see SHOW GRANTS", account.key.name.ToSql(),
         has_wider ? "has that by a wider grant, which must be revoked first" : "has no such grant there");
  }
}

}  // namespace

void Execute(const sql::ChangeAccounts& change, const StatementCall& call) {
  const std::vector<AccountName> names = NamesOf(change.accounts, call.session);
  call.services.catalog.ChangeAccounts(names, [&](size_t i, std::optional<Account>& account) {
    if (account.has_value() == (change.action == Action::kCreate)) {
      if (!change.is_lenient) FailOnAccount(names[i], account ? "already exists" : "does not exist");
    } else if (!account) {
      account = NewAccount(names[i], change.passwords[i]);
    } else if (change.action == Action::kSetPassword) {
      account->password = Password::Of(change.passwords[i]);
    } else if (account->key.id == Account::kRootId) {
      FailOnAccount(names[i], "cannot be dropped");
    } else {
      account.reset();
    }
  });
}

void Execute(const sql::Grant& grant, const StatementCall& call) {
  Privileges privileges = 0;
  for (const std::string& name : grant.privileges) privileges |= privilege::Named(name);
  const GrantScope scope = ScopeOf(grant, call.session, *call.services.catalog.snapshot());
  if ((privileges & privilege::kAdmin) != 0 && !scope.empty()) Fail(ErrorCode::kSyntax, "ADMIN is granted ON *.*");
  const std::vector<AccountName> names = NamesOf(grant.accounts, call.session);
  call.services.catalog.ChangeAccounts(names, [&](size_t i, std::optional<Account>& account) {
    if (!account) FailOnAccount(names[i], "does not exist");
    if (privileges == 0) return;
    if (grant.revokes) return Revoke(grant, privileges, scope, *account);
    account->grants[scope] |= privileges;
  });
}

}  // namespace trawl::fe
