#pragma once

#include <string>

#include "fe/catalog/snapshot.h"
#include "fe/session/variables.h"
#include "fe/sql/command_ast.h"

namespace trawl::fe {

// What a connection's statements leave behind for the next.
struct SessionState {
  uint64_t id = 0;
  AccountKey account;  // nobody's until it has logged in
  std::string client_host;
  std::string catalog;   // empty for the default one
  std::string database;  // empty for none
  Variables variables;
  bool has_begun = false;    // since the last COMMIT or ROLLBACK
  bool has_written = false;  // where the client takes a transaction to be open

  bool is_read_only = false;  // until the next of those

  void NoteWrite() { has_written |= has_begun || variables.Number("autocommit") == 0; }

  // The name by which listings show that database. A catalog's goes by the catalog's own, if it was entered so.
  const std::string& ShownName(const TableName& name) const {
    return name.database == kCatalogDatabase && name.catalog == catalog && !catalog.empty() && database == catalog
               ? catalog
               : name.database;
  }

  // Fill in what the name leaves out. A database's name comes back with no table, and an empty one is the current.
  TableName DatabaseNamed(const sql::Name& name) const;
  TableName TableNamed(const sql::Name& name) const;
  AccountName AccountNamed(const sql::AccountName& name) const {
    return name.user.empty() ? account.name : AccountName{name.user, name.host};
  }
};

// Empty for the default catalog.
inline std::string CatalogNamed(const std::string& name) {
  return name == kDefaultCatalog || name == "internal" ? "" : name;
}

}  // namespace trawl::fe
