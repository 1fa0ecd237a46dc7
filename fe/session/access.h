#pragma once

#include "fe/session/session_state.h"

namespace trawl::fe {

GrantScope ScopeOf(const TableName& name);

// What a session may do, as of one snapshot. A name may stop at its catalog or its database. Whatever fails here does
// so whether or not the thing exists.
class Access {
 public:
  // Fails if its account has been dropped.
  Access(const Snapshot& snapshot, const SessionState& session);

  const Account& account() const { return *account_; }
  bool is_admin() const { return (account_->On({}) & privilege::kAdmin) != 0; }
  // Whether it may know of that, as it may if it has any privilege there or within.
  bool Sees(const TableName& name) const;
  // Whether it may see and stop what that account runs.
  bool Oversees(const AccountKey& other) const { return other.id == account_->key.id || is_admin(); }

  void RequireSight(const TableName& name) const;
  void Require(Privileges privileges, const TableName& name) const;
  // `action` follows "to".
  void RequireAdmin(std::string_view action) const;

 private:
  [[noreturn]] void Deny(std::string_view command, const TableName& name) const;

  const AccountPtr account_;
  const std::string& client_host_;
};

}  // namespace trawl::fe
