#include <algorithm>
#include <array>
#include <map>

#include "core/column/datetime.h"
#include "core/column/format.h"
#include "core/column/time_zone.h"
#include "core/expr/like_pattern.h"
#include "fe/binder/binder.h"
#include "fe/session/listings/listings.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {

std::vector<ColumnDef> Listing::TextColumns(std::initializer_list<std::string> names) {
  std::vector<ColumnDef> columns;
  for (const std::string& name : names) columns.push_back({name, kString});
  return columns;
}

Value TimeOfDay(int64_t seconds, const SessionState& session) {
  const int64_t wall_clock =
      TimeZone::Named(session.variables.Text("time_zone")).ToWallClock(seconds * kMicrosPerSecond);
  return seconds == 0 ? Value() : Value::Integer(wall_clock);
}

void Execute(const sql::Show& show, const StatementCall& call) {
  using enum sql::Show::Subject;
  static const std::map<sql::Show::Subject, Listing (*)(const ListingRequest&)> kListings = {
      {kBackends, ListBackends},           {kCatalogs, ListCatalogs},       {kColumns, ListColumns},
      {kCreateCatalog, ListCreateCatalog}, {kCreateTable, ListCreateTable}, {kDatabases, ListDatabases},
      {kFunctions, ListFunctions},         {kFrontends, ListFrontends},     {kHealth, ListHealth},
      {kProcessList, ListProcesses},       {kTables, ListTables},           {kIndexes, ListIndexes},
      {kPartitions, ListPartitions},       {kTablets, ListTablets},         {kTableStatus, ListTableStatus},
      {kVariables, ListVariables},         {kWarnings, ListWarnings}};
  // These need no catalog, and so work while etcd is down.
  constexpr std::array kOfThisProcess = {kFrontends, kFunctions, kHealth, kProcessList, kVariables, kWarnings};
  if (std::ranges::count(kOfThisProcess, show.subject) == 0) call.services.frontends.CatchUp();
  StatementEnvironment environment(call.services, call.session);
  const Listing listing = kListings.at(show.subject)({show, call.services, call.session, environment});

  const std::vector<Type> types = TypesOf(listing.columns);
  BatchBuilder rows(types);
  const LikePattern pattern(show.like.value_or("%"));
  for (const std::vector<Value>& row : listing.rows) {
    if (pattern.Matches(ToText(row[0], types[0]))) rows.AppendRow(row);
  }
  RunPlan(BindRows(listing.columns, rows.Finish(), show.clauses, environment), environment, call);
}

}  // namespace trawl::fe
