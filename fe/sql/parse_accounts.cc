#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

std::string ParseNamePart(TokenCursor& in, std::string_view what) {
  return in.Is(TokenKind::kString) && !in.Peek().text.empty() ? in.Take().text : in.ExpectIdentifier(what);
}

// Both kinds of hash are always kept, so the plugin that it names does not matter.
std::string ParseIdentified(TokenCursor& in) {
  in.Expect("IDENTIFIED");
  if (in.Accept("WITH")) {
    const std::string plugin = ToLower(ParseNamePart(in, "a plugin"));
    if (plugin != "mysql_native_password" && plugin != "caching_sha2_password")
      TokenCursor::FailUnsupported("that way to log in");
  }
  if (in.SeesAny({"AS", "BY PASSWORD"})) TokenCursor::FailUnsupported("hashes of passwords; give the password itself");
  in.Expect("BY");
  return in.ExpectString("a password");
}

std::string ParsePrivilege(TokenCursor& in) {
  std::vector<std::string> words;
  while (in.Is(TokenKind::kWord) && !in.SeesAny({"ON", "FROM", "TO"})) words.push_back(ToUpper(in.Take().text));
  if (words.empty()) in.FailExpecting("a privilege, such as SELECT");
  if (in.Sees("(")) TokenCursor::FailUnsupported("privileges on columns");
  return JoinWith(words, " ", std::identity());
}

// *.*, catalog.*.*, [catalog.]database.*, * or a table's name.
void ParseDottedScope(TokenCursor& in, Grant& grant) {
  size_t stars = 0;
  do {
    if (in.Accept("*")) {
      ++stars;
    } else if (stars == 0) {
      grant.name.push_back(in.ExpectIdentifier("a name, or *"));
    } else {
      in.FailExpecting("*");
    }
  } while (stars + grant.name.size() < 3 && in.Accept("."));
  if (stars > 1 && grant.name.empty()) return;
  grant.kind = stars == 0 ? ObjectKind::kTable : stars == 1 ? ObjectKind::kDatabase : ObjectKind::kCatalog;
}

void ParseScope(TokenCursor& in, Grant& grant) {
  const auto accept_word = [&](std::string_view word) {
    return !in.Sees(".", 1) && !in.Sees("TO", 1) && !in.Sees("FROM", 1) && in.Accept(word);
  };
  if (in.Accept("ALL TABLES IN ALL DATABASES")) {
    grant.kind = ObjectKind::kCatalog;
  } else if (in.Accept("ALL TABLES IN DATABASE") || accept_word("DATABASE")) {
    grant.kind = ObjectKind::kDatabase;
    grant.name = in.ExpectName("a database");
  } else if (accept_word("CATALOG")) {
    grant.kind = ObjectKind::kCatalog;
    grant.name = {in.ExpectIdentifier("a catalog")};
  } else if (in.Sees(".", 1) || !in.Accept("SYSTEM")) {
    if (!accept_word("TABLE")) accept_word("VIEW");
    ParseDottedScope(in, grant);
  }
}

}  // namespace

AccountName ParseAccountName(TokenCursor& in) {
  if (in.AcceptAny({"CURRENT_USER ( )", "CURRENT_USER", "USER ( )"})) return {};
  AccountName name{ParseNamePart(in, "a user")};
  if (in.Accept("@")) name.host = ToLower(ParseNamePart(in, "a host"));
  return name;
}

ChangeAccounts ParseUsers(TokenCursor& in, ChangeAccounts::Action action) {
  using enum ChangeAccounts::Action;
  ChangeAccounts change{action, in.Accept(action == kCreate ? "IF NOT EXISTS" : "IF EXISTS")};
  do {
    change.accounts.push_back(ParseAccountName(in));
    change.passwords.push_back(
        action == kSetPassword || (action == kCreate && in.Sees("IDENTIFIED")) ? ParseIdentified(in) : "");
  } while (in.Accept(","));
  if (in.Sees("DEFAULT ROLE")) TokenCursor::FailUnsupported("roles; grant privileges to the user");
  return change;
}

ChangeAccounts ParseSetPassword(TokenCursor& in) {
  ChangeAccounts change{
      ChangeAccounts::Action::kSetPassword, false, {in.Accept("FOR") ? ParseAccountName(in) : AccountName()}};
  in.Expect("=");
  const bool is_wrapped = in.Accept("PASSWORD (");
  change.passwords = {in.ExpectString("a password")};
  if (is_wrapped) in.Expect(")");
  return change;
}

Grant ParseGrant(TokenCursor& in, bool revokes) {
  Grant grant{revokes, in.List([&] { return ParsePrivilege(in); })};
  if (in.Sees("TO")) TokenCursor::FailUnsupported("roles; write GRANT privileges ON scope TO user");
  grant.is_of_every_scope = revokes && in.Sees("FROM");
  if (!grant.is_of_every_scope) {
    in.Expect("ON");
    ParseScope(in, grant);
  }
  in.Expect(revokes ? "FROM" : "TO");
  if (!in.Is(TokenKind::kEnd, 1) && !in.Sees("@", 1) && !in.Sees(",", 1)) {
    if (in.Sees("ROLE")) TokenCursor::FailUnsupported("roles; grant privileges to the user");
    if (!in.Sees("(", 1)) in.Accept("USER");
  }
  grant.accounts = in.List([&] { return ParseAccountName(in); });
  if (in.Sees("WITH GRANT"))
    TokenCursor::FailUnsupported("WITH GRANT OPTION; only an account with ADMIN grants privileges");
  return grant;
}

}  // namespace trawl::sql
