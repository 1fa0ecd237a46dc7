#include "fe/session/session_state.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::fe {

TableName SessionState::DatabaseNamed(const sql::Name& name) const {
  if (name.size() > 2)
    Fail(ErrorCode::kSyntax, "A name has at most three parts, catalog.database.table; quote one that holds dots");
  TableName named{name.size() == 2 ? CatalogNamed(name[0]) : catalog, name.empty() ? database : name.back()};
  if (named.database.empty()) Fail(ErrorCode::kNoDatabaseSelected, "No database selected");
  if (EqualsIgnoringCase(named.database, kSystemDatabase)) return {named.catalog, std::string(kSystemDatabase)};
  if (named.database == named.catalog) named.database = kCatalogDatabase;
  if (!named.catalog.empty() && named.database != kCatalogDatabase) {
    Fail(ErrorCode::kUnknownDatabase, "Unknown database '{}'; catalog '{}' has only {}", Abbreviate(named.database),
         named.catalog, kCatalogDatabase);
  }
  return named;
}

TableName SessionState::TableNamed(const sql::Name& name) const {
  TableName named = DatabaseNamed({name.begin(), name.end() - 1});
  if (name.back().empty()) Fail(ErrorCode::kUnknownTable, "A table's name is not empty");
  named.table = name.back();
  return named;
}

}  // namespace trawl::fe
