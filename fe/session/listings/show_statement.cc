#include <algorithm>
#include <array>
#include <map>

#include "core/base/text.h"
#include "core/column/datetime.h"
#include "core/column/format.h"
#include "core/column/time_zone.h"
#include "core/expr/like_pattern.h"
#include "fe/binder/binder.h"
#include "fe/session/listings/listings.h"
#include "fe/session/statements/statements.h"
#include "fe/sql/parser.h"

namespace trawl::fe {

namespace {

using enum sql::Show::Subject;

const std::map<sql::Show::Subject, Listing (*)(const ListingRequest&)> kListings = {
    {kBackends, ListBackends},
    {kCatalogs, ListCatalogs},
    {kColumns, ListColumns},
    {kCreateCatalog, ListCreateCatalog},
    {kCreateDatabase, ListCreateDatabase},
    {kCreateTable, ListCreateTable},
    {kDatabases, ListDatabases},
    {kFrontends, ListFrontends},
    {kFunctions, ListFunctions},
    {kGrants, ListGrants},
    {kHealth, ListHealth},
    {kIndexes, ListIndexes},
    {kPartitions, ListPartitions},
    {kPrivileges, ListPrivileges},
    {kProcessList, ListProcesses},
    {kStatus, ListStatus},
    {kTables, ListTables},
    {kTableStatus, ListTableStatus},
    {kTablets, ListTablets},
    {kUsers, ListUsers},
    {kVariables, ListVariables},
    {kWarnings, ListWarnings}};

// The rest are system tables under other headings.
const std::map<sql::Show::Subject, std::string_view> kSelects = {
    {kCharacterSets,
     "CHARACTER_SET_NAME Charset, Description, DEFAULT_COLLATE_NAME `Default collation`, Maxlen FROM "
     "information_schema.CHARACTER_SETS"},
    {kCollations,
     "COLLATION_NAME Collation, CHARACTER_SET_NAME Charset, Id, IS_DEFAULT `Default`, IS_COMPILED Compiled, Sortlen, "
     "Pad_attribute FROM information_schema.COLLATIONS"},
    {kEngines, "Engine, Support, Comment, Transactions, XA, Savepoints FROM information_schema.ENGINES"},
    {kEvents, "EVENT_NAME Name, EVENT_SCHEMA Db, Definer, Status FROM information_schema.EVENTS"},
    {kPlugins,
     "PLUGIN_NAME Name, PLUGIN_STATUS Status, PLUGIN_TYPE Type, PLUGIN_LIBRARY Library, PLUGIN_LICENSE License FROM "
     "information_schema.PLUGINS"},
    {kQueries,
     "Query_id, Connection_id, User, Db, State, Start_time, Time_ms, Progress, Result_rows, Error, Statement FROM "
     "information_schema.QUERIES"},
    {kRoutines,
     "ROUTINE_SCHEMA Db, ROUTINE_NAME Name, ROUTINE_TYPE Type, Definer, ROUTINE_COMMENT Comment FROM "
     "information_schema.ROUTINES"},
    {kTriggers,
     "TRIGGER_NAME `Trigger`, EVENT_MANIPULATION Event, EVENT_OBJECT_TABLE `Table`, ACTION_STATEMENT Statement FROM "
     "information_schema.TRIGGERS"}};

logical::Plan BindQuery(const sql::Show& show, StatementEnvironment& environment) {
  size_t position = 0;
  auto listed =
      std::get<sql::Select>(sql::ParseStatement(fmt::format("SELECT {}", kSelects.at(show.subject)), position));
  if (show.like)
    listed.where = {sql::Expr::Kind::kCall, "like", {listed.items[0].expr, {sql::Expr::Kind::kString, *show.like}}};
  sql::Select select = show.clauses;
  select.items = {{sql::Expr{sql::Expr::Kind::kStar}}};
  select.from = sql::TableReference{.subquery = std::make_shared<const sql::Select>(std::move(listed))};
  return BindSelect(select, environment);
}

logical::Plan BindListing(const ListingRequest& request) {
  const sql::Show& show = request.show;
  const Listing listing = kListings.at(show.subject)(request);
  const bool ignores_case =
      show.subject == kColumns || show.subject == kFunctions || show.subject == kStatus || show.subject == kVariables;
  const auto folded = [&](const std::string& text) { return ignores_case ? ToLower(text) : text; };
  const std::vector<Type> types = TypesOf(listing.columns);
  BatchBuilder rows(types);
  const LikePattern pattern(folded(show.like.value_or("%")));
  for (const std::vector<Value>& row : listing.rows) {
    if (pattern.Matches(folded(ToText(row[0], types[0])))) rows.AppendRow(row);
  }
  return BindRows(listing.columns, rows.Finish(), show.clauses, request.environment);
}

}  // namespace

std::vector<ColumnDef> Listing::TextColumns(std::initializer_list<std::string> names) {
  std::vector<ColumnDef> columns;
  for (const std::string& name : names) columns.push_back({name, kString});
  return columns;
}

Value WallClock(int64_t seconds, const SessionState& session) {
  const int64_t wall_clock =
      TimeZone::Named(session.variables.Text("time_zone")).ToWallClock(seconds * kMicrosPerSecond);
  return seconds == 0 ? Value() : Value::Integer(wall_clock);
}

void Execute(const sql::Show& show, const StatementCall& call) {
  // The first need nothing of the catalog, and the others only the account. So all work while etcd is down.
  const auto is_among = [&](std::initializer_list<sql::Show::Subject> some) {
    return std::ranges::count(some, show.subject) > 0;
  };
  if (!is_among({kFunctions, kStatus, kVariables, kWarnings})) {
    is_among({kFrontends, kHealth, kProcessList}) ? static_cast<void>(call.services.LatestCatalog())
                                                  : call.services.frontends.CatchUp();
  }
  StatementEnvironment environment(call.services, call.session);
  RunPlan(kSelects.contains(show.subject) ? BindQuery(show, environment)
                                          : BindListing({{call.services, call.session, environment}, show}),
          environment, call);
}

}  // namespace trawl::fe
