#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace trawl::fe {

// A set of these bits, which are stored.
using Privileges = uint32_t;

namespace privilege {
inline constexpr Privileges kSelect = 1 << 0;
inline constexpr Privileges kInsert = 1 << 1;
inline constexpr Privileges kUpdate = 1 << 2;
inline constexpr Privileges kDelete = 1 << 3;
inline constexpr Privileges kCreate = 1 << 4;
inline constexpr Privileges kDrop = 1 << 5;
inline constexpr Privileges kAlter = 1 << 6;
inline constexpr Privileges kAdmin = 1 << 7;  // whoever has it could grant themselves the others, and so has those too
inline constexpr Privileges kAll = kAdmin - 1;

std::vector<std::string_view> NamesOf(Privileges privileges);
// `name` is in upper case, and may be StarRocks' or Doris' spelling. Fails on one that is unknown.
Privileges Named(const std::string& name);
}  // namespace privilege

// What a grant is on: a catalog, a database in that, and a table in that, as far as they are named. Empty for
// everything.
using GrantScope = std::vector<std::string>;

// What MySQL's two ways to log in need. Both are empty for no password.
struct Password {
  static Password Of(std::string_view text);

  bool empty() const { return sha256_twice.empty(); }

  std::string sha256_twice;
  std::string sha1_twice;
};

struct AccountName {
  // As in 'ann'@'%'.
  std::string ToSql() const;
  // Whether a client at that IP address may use it.
  bool Covers(const std::string& ip) const;
  bool operator==(const AccountName&) const = default;

  std::string user;
  std::string host;  // `localhost`, or a LIKE pattern of IP addresses
};

// Who a session is. An account that is dropped and made again has another id.
struct AccountKey {
  AccountName name;
  int64_t id = -1;
};

struct Account {
  static constexpr int64_t kRootId = 0;
  static Account Root();

  // Those granted on that scope, or on one round it.
  Privileges On(const GrantScope& scope) const;
  // Whether any is granted there, or within.
  bool Reaches(const GrantScope& scope) const;

  AccountKey key;
  Password password;
  std::map<GrantScope, Privileges> grants;
};

using AccountPtr = std::shared_ptr<const Account>;

}  // namespace trawl::fe
