#include <algorithm>

#include "core/base/text.h"
#include "fe/sql/grammar.h"

namespace trawl::sql {
namespace {

Show::Subject ParseSubject(TokenCursor& in) {
  using enum Show::Subject;
  static const std::vector<std::pair<std::string_view, Show::Subject>> kSubjects = {
      {"BACKENDS", kBackends},
      {"CATALOGS", kCatalogs},
      {"CHARACTER SET", kCharacterSets},
      {"CHARSET", kCharacterSets},
      {"COLLATION", kCollations},
      {"COLUMNS", kColumns},
      {"CREATE CATALOG", kCreateCatalog},
      {"CREATE DATABASE", kCreateDatabase},
      {"CREATE SCHEMA", kCreateDatabase},
      {"CREATE TABLE", kCreateTable},
      {"CREATE VIEW", kCreateTable},
      {"DATABASES", kDatabases},
      {"ENGINES", kEngines},
      {"ERRORS", kWarnings},
      {"EVENTS", kEvents},
      {"FIELDS", kColumns},
      {"FRONTENDS", kFrontends},
      {"FUNCTION STATUS", kRoutines},
      {"FUNCTIONS", kFunctions},
      {"GRANTS", kGrants},
      {"HEALTH", kHealth},
      {"INDEX", kIndexes},
      {"INDEXES", kIndexes},
      {"KEYS", kIndexes},
      {"PARTITIONS", kPartitions},
      {"PLUGINS", kPlugins},
      {"PRIVILEGES", kPrivileges},
      {"PROCEDURE STATUS", kRoutines},
      {"PROCESSLIST", kProcessList},
      {"QUERIES", kQueries},
      {"SCHEMAS", kDatabases},
      {"STATUS", kStatus},
      {"TABLE STATUS", kTableStatus},
      {"TABLES", kTables},
      {"TABLET", kTablets},
      {"TABLETS", kTablets},
      {"TRIGGERS", kTriggers},
      {"USERS", kUsers},
      {"VARIABLES", kVariables},
      {"WARNINGS", kWarnings},
  };
  const auto found = std::ranges::find_if(kSubjects, [&](const auto& entry) { return in.Accept(entry.first); });
  if (found == kSubjects.end())
    in.FailExpecting("one of " + JoinWith(kSubjects, ", ", [](const auto& entry) { return entry.first; }));
  return found->second;
}

}  // namespace

Show ParseShow(TokenCursor& in) {
  using enum Show::Subject;
  Show show;
  show.is_full = in.Accept("FULL");
  show.is_global = !in.AcceptAny({"SESSION", "LOCAL", "STORAGE"}) && in.Accept("GLOBAL");
  show.subject = ParseSubject(in);
  const bool is_of_table =
      show.subject == kColumns || show.subject == kIndexes || show.subject == kPartitions || show.subject == kTablets;
  if (is_of_table && !in.SeesAny({"FROM", "IN"})) in.Expect("FROM");
  if (show.subject == kCreateTable || show.subject == kCreateCatalog || show.subject == kCreateDatabase)
    show.name = in.ExpectName("a name");
  if (show.subject == kGrants && in.Accept("FOR")) show.account = ParseAccountName(in);
  while (in.AcceptAny({"FROM", "IN"})) {
    const Name outer = in.ExpectName("a name");
    show.name.insert(show.name.begin(), outer.begin(), outer.end());
  }
  if (show.subject == kTablets) show.partitions = ParsePartitionNames(in);
  if (in.Accept("LIKE")) show.like = in.ExpectString("a pattern");
  if (in.Accept("WHERE")) show.clauses.where = ParseExpr(in);
  ParseOrderAndLimit(in, show.clauses);
  return show;
}

}  // namespace trawl::sql
