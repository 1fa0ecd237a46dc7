#include "core/base/text.h"
#include "fe/session/listings/catalog_walk.h"
#include "fe/session/listings/listings.h"

namespace trawl::fe {
namespace {

std::string ScopeSql(const GrantScope& scope) {
  std::vector<std::string> parts(3, "*");
  std::ranges::transform(scope, parts.begin(), QuoteIdentifier);
  // Tools know only MySQL's two parts.
  const bool needs_catalog = scope.size() == 1 || (!scope.empty() && scope[0] != kDefaultCatalog);
  return JoinWith(std::span(parts).last(needs_catalog ? 3 : 2), ".", std::identity());
}

}  // namespace

Listing ListGrants(const ListingRequest& request) {
  const AccountName name = request.session.AccountNamed(request.show.account);
  if (name != request.session.account.name) request.access.RequireAdmin("see another account's grants");
  const AccountPtr account = request.services.catalog.snapshot()->FindAccount(name);
  if (!account) Fail(ErrorCode::kNoSuchGrant, "The account {} does not exist", Abbreviate(name.ToSql()));
  Listing listing{Listing::TextColumns({fmt::format("Grants for {}@{}", name.user, name.host)})};
  const auto add = [&](Privileges privileges, const GrantScope& scope) {
    const std::string names = privileges == 0 ? "USAGE"
                              : privileges == privilege::kAll
                                  ? "ALL PRIVILEGES"
                                  : JoinWith(privilege::NamesOf(privileges), ", ", std::identity());
    listing.rows.push_back({Text(fmt::format("GRANT {} ON {} TO {}@{}", names, ScopeSql(scope),
                                             QuoteIdentifier(name.user), QuoteIdentifier(name.host)))});
  };
  add(account->On({}) & privilege::kAll, {});
  if ((account->On({}) & privilege::kAdmin) != 0) add(privilege::kAdmin, {});
  for (const auto& [scope, privileges] : account->grants) {
    if (!scope.empty()) add(privileges, scope);
  }
  return listing;
}

Listing ListUsers(const ListingRequest& request) {
  Listing listing{Listing::TextColumns({"User", "Host", "HasPassword"})};
  for (const AccountPtr& account : AccountsOf(request)) {
    const AccountName& name = account->key.name;
    listing.rows.push_back({Text(name.user), Text(name.host), Text(account->password.empty() ? "No" : "Yes")});
  }
  return listing;
}

Listing ListPrivileges(const ListingRequest&) {
  Listing listing{Listing::TextColumns({"Privilege", "Context", "Comment"})};
  for (const std::string_view name : privilege::NamesOf(privilege::kAll))
    listing.rows.push_back({Text(name), Text("Databases,Tables"), Text("")});
  listing.rows.push_back(
      {Text("ADMIN"), Text("Server Admin"), Text("To manage accounts and nodes, and to name search clusters")});
  return listing;
}

}  // namespace trawl::fe
