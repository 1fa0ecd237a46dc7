#pragma once

#include <string>

#include "fe/catalog/snapshot.h"
#include "fe/session/variables.h"
#include "fe/sql/ast.h"

namespace trawl::fe {

// What a connection's statements leave behind for the next.
struct SessionState {
  uint64_t id = 0;
  std::string user;      // user@host
  std::string catalog;   // empty for the default one
  std::string database;  // empty for none
  Variables variables;
  bool has_begun = false;    // since the last COMMIT or ROLLBACK
  bool has_written = false;  // where the client takes a transaction to be open

  void NoteWrite() { has_written |= has_begun || variables.Number("autocommit") == 0; }

  // Fill in what the name leaves out. A database's name comes back with no table, and an empty one is the current.
  TableName DatabaseNamed(const sql::Name& name) const;
  TableName TableNamed(const sql::Name& name) const;
};

// Empty for the default catalog.
inline std::string CatalogNamed(const std::string& name) {
  return name == kDefaultCatalog || name == "internal" ? "" : name;
}

}  // namespace trawl::fe
