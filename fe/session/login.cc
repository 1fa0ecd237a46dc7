#include "fe/session/login.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "fe/session/session.h"

namespace trawl::fe {
namespace {

// Of those that cover the client, one that names its host in full, or else the one whose pattern says most.
AccountPtr Choose(const Snapshot& snapshot, const LoginAttempt& attempt) {
  const auto exactness = [](const AccountPtr& account) {
    const std::string& host = account->key.name.host;
    return std::tuple(host.find_first_of("%_"), host.size(), host);
  };
  AccountPtr best;
  const std::vector<AccountPtr>* namesakes = snapshot.accounts.Find(attempt.user);
  for (const AccountPtr& account : namesakes != nullptr ? *namesakes : std::vector<AccountPtr>()) {
    if (account->key.name.Covers(attempt.client_host) && (!best || exactness(account) > exactness(best)))
      best = account;
  }
  return best;
}

}  // namespace

SessionState LogIn(const LoginAttempt& attempt, const Services& services) {
  const AccountPtr account = Choose(*services.LatestCatalog(), attempt);
  const bool is_proven = account && (account->password.empty() ? !attempt.proves && attempt.is_local
                                                               : attempt.proves && attempt.proves(account->password));
  if (is_proven) return {.account = account->key, .client_host = attempt.client_host};
  const std::string who = AccountName{Abbreviate(attempt.user), attempt.client_host}.ToSql();
  LogInfo("A login as {} was refused", who);
  Fail(ErrorCode::kAccessDenied, "Access denied for user {} (using password: {}){}", who, attempt.proves ? "YES" : "NO",
       attempt.proves || attempt.is_local ? "" : "; an account with no password logs in only from loopback");
}

void SetRootPassword(const std::string& password, const Services& services) {
  Session session(services, {"root_password_file", [] { return false; }, [] {}},
                  {.account = Account::Root().key, .client_host = "localhost"});
  ResultWriter nobody;
  size_t position = 0;
  session.ExecuteNext("SET PASSWORD = " + QuoteString(password), position, false, nobody);
}

}  // namespace trawl::fe
