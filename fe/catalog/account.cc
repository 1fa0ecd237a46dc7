#include "fe/catalog/account.h"

#include <algorithm>
#include <array>

#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/secrets.h"
#include "core/base/text.h"
#include "core/expr/like_pattern.h"

namespace trawl::fe {

namespace privilege {
namespace {

// In the order of their bits.
constexpr auto kNames =
    std::to_array<std::string_view>({"SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "DROP", "ALTER", "ADMIN"});

}  // namespace

std::vector<std::string_view> NamesOf(Privileges privileges) {
  std::vector<std::string_view> names;
  for (size_t bit = 0; bit < kNames.size(); ++bit) {
    if ((privileges >> bit & 1) != 0) names.push_back(kNames[bit]);
  }
  return names;
}

Privileges Named(const std::string& name) {
  static const std::map<std::string_view, Privileges> kOthers = {{"ALL", kAll},
                                                                 {"ALL PRIVILEGES", kAll},
                                                                 {"USAGE", 0},
                                                                 {"SHOW VIEW", 0},
                                                                 {"INDEX", kAlter},
                                                                 {"CREATE TABLE", kCreate},
                                                                 {"CREATE VIEW", kCreate},
                                                                 {"CREATE DATABASE", kCreate},
                                                                 {"LOAD", kInsert | kUpdate | kDelete},
                                                                 {"NODE", kAdmin}};
  const std::string_view bare = Split(name, "_PRIV")[0];
  if (const auto* found = std::ranges::find(kNames, bare); found != kNames.end()) return 1U << (found - kNames.begin());
  if (kOthers.contains(bare)) return kOthers.at(bare);
  Fail(ErrorCode::kSyntax, "There is no privilege {}; there are {} and ALL", Abbreviate(name), fmt::join(kNames, ", "));
}

}  // namespace privilege

Password Password::Of(std::string_view text) {
  return text.empty() ? Password() : Password{Sha256(Sha256(text)), Sha1(Sha1(text))};
}

std::string AccountName::ToSql() const { return fmt::format("{}@{}", QuoteString(user), QuoteString(host)); }

bool AccountName::Covers(const std::string& ip) const {
  return host == "localhost" ? IsLoopback(ip) : LikePattern(host).Matches(ip);
}

Account Account::Root() { return {{{"root", "%"}, kRootId}, {}, {{{}, privilege::kAll | privilege::kAdmin}}}; }

Privileges Account::On(const GrantScope& scope) const {
  Privileges held = 0;
  for (ptrdiff_t depth = 0; depth <= std::ssize(scope); ++depth) {
    if (const auto found = grants.find(GrantScope(scope.begin(), scope.begin() + depth)); found != grants.end())
      held |= found->second;
  }
  return (held & privilege::kAdmin) != 0 ? held | privilege::kAll : held;
}

bool Account::Reaches(const GrantScope& scope) const {
  const auto next = grants.lower_bound(scope);
  return On(scope) != 0 || (next != grants.end() && std::ranges::mismatch(scope, next->first).in1 == scope.end());
}

}  // namespace trawl::fe
