#include "fe/session/authorization.h"

#include <algorithm>

#include "fe/session/access.h"

namespace trawl::fe {
namespace {

using namespace privilege;

// Whoever names a host can have the daemons send requests there, with the files and the stored secrets that they can
// read.
constexpr std::string_view kNameHost = "name a search cluster, or change how one is reached";

// It has a case for every kind of statement, so a new one does not compile until it is given one.
struct Authorizer {
  // These change nothing but the session, and check for themselves what they show or stop.
  template <typename Kind>
  void operator()(const Kind&) const {
    static_assert(!sql::kIsChange<Kind>);
  }

  void operator()(const sql::CreateDatabase& create) const {
    access.Require(kCreate, session.DatabaseNamed(create.name));
  }
  void operator()(const sql::CreateCatalog&) const { access.RequireAdmin(kNameHost); }
  void operator()(const sql::AlterProperties&) const { access.RequireAdmin(kNameHost); }
  void operator()(const sql::AlterNodes&) const { access.RequireAdmin("manage nodes"); }
  void operator()(const sql::CreateImage&) const { access.RequireAdmin("manage nodes"); }
  void operator()(const sql::Grant&) const { access.RequireAdmin("grant or revoke privileges"); }
  void operator()(const sql::AlterTable& alter) const { OnTable(kAlter, alter.name); }
  void operator()(const sql::CreateView& create) const {
    OnTable(create.replaces ? kCreate | kDrop : kCreate, create.name);
  }
  void operator()(const sql::Load& load) const { OnTable(kInsert, load.table); }

  void operator()(const sql::CreateEsTable& create) const {
    access.RequireAdmin(kNameHost);
    OnTable(kCreate, create.name);
  }

  void operator()(const sql::CreateOlapTable& create) const {
    OnTable(create.select ? kCreate | kInsert : kCreate, create.name);
    if (!create.like.empty()) OnTable(kSelect, create.like);
  }

  void operator()(const sql::Drop& drop) const {
    if (drop.kind == sql::ObjectKind::kCatalog) return access.RequireAdmin("drop a catalog");
    access.Require(kDrop, drop.kind == sql::ObjectKind::kDatabase ? session.DatabaseNamed(drop.name)
                                                                  : session.TableNamed(drop.name));
  }

  // Grants go by name, so its new one must give no rows that its old one did not.
  void operator()(const sql::RenameTables& rename) const {
    for (const auto& [from, to] : rename.renames) {
      OnTable(kSelect | kAlter | kDrop, from);
      OnTable(kCreate | kInsert, to);
    }
  }

  void operator()(const sql::Insert& insert) const {
    OnTable((insert.overwrites ? kDelete : 0) | (insert.select || !insert.rows.empty() ? kInsert : 0), insert.table);
  }

  // How many rows it changes says which pass its filter.
  void operator()(const sql::Modify& modify) const {
    OnTable(kSelect | (modify.assignments.empty() ? kDelete : kUpdate),
            modify.rows.from.value_or(sql::TableReference()).name);
  }

  void operator()(const sql::ChangeAccounts& change) const {
    const auto is_own = [&](const sql::AccountName& name) {
      return session.AccountNamed(name) == session.account.name;
    };
    if (change.action != sql::ChangeAccounts::Action::kSetPassword || !std::ranges::all_of(change.accounts, is_own))
      access.RequireAdmin("manage accounts");
  }

  void OnTable(Privileges privileges, const sql::Name& name) const {
    access.Require(privileges, session.TableNamed(name));
  }

  const Access access;
  const SessionState& session;
};

}  // namespace

void Authorize(const sql::Statement& statement, const Snapshot& snapshot, const SessionState& session) {
  std::visit(Authorizer{{snapshot, session}, session}, statement);
}

}  // namespace trawl::fe
