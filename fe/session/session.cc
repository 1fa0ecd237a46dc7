#include "fe/session/session.h"

#include <absl/cleanup/cleanup.h>

#include "core/base/text.h"
#include "core/expr/build.h"
#include "fe/binder/binder.h"
#include "fe/session/authorization.h"
#include "fe/session/listings/system_tables.h"
#include "fe/session/statements/statements.h"
#include "fe/sql/lexer.h"
#include "fe/sql/parser.h"

namespace trawl::fe {
namespace {

std::string ListedText(std::string_view sql) {
  constexpr size_t kMaxListedBytes = 4096;
  return sql::MaskSecrets(Abbreviate(Trim(sql), kMaxListedBytes));
}

// 0 for none.
std::chrono::milliseconds TimeoutOf(const Variables& variables, bool is_select) {
  constexpr Int128 kFar = Int128{INT32_MAX} * 1000;
  const Int128 of_all = variables.Number("query_timeout") * 1000;
  const Int128 of_selects = is_select ? variables.Number("max_execution_time") : 0;
  return std::chrono::milliseconds(static_cast<int64_t>(
      std::min(kFar, of_all == 0 || of_selects == 0 ? of_all + of_selects : std::min(of_all, of_selects))));
}

// An error that has a place in `sql` is made to name it.
template <typename Work>
auto NamingPosition(std::string_view sql, const Work& work) try {
  return work();
} catch (const Error& error) {
  if (!error.position) throw;
  Fail(error.code(), "{} (at {})", error.what(), sql::DescribePosition(sql, *error.position));
}

}  // namespace

Session::Session(const Services& services, const ProcessList::Peer& peer, SessionState state, bool may_forward)
    : services_(services), may_forward_(may_forward) {
  state_.id = services.processes.Add(peer);
  Become(std::move(state));
}

Session::~Session() { services_.processes.Remove(state_.id); }

void Session::Become(SessionState state) {
  state.id = state_.id;
  state_ = std::move(state);
  services_.processes.SetSession(state_.id, state_.account, state_.database);
}

sql::Statement Session::Parse(std::string_view sql, size_t& position, bool may_be_followed) const try {
  sql::Statement statement = sql::ParseStatement(sql, position);
  if (!may_be_followed && sql::HasStatement(sql, position))
    sql::FailSyntax(sql, position, "this connection has not asked for several statements in one query");
  return statement;
} catch (const Error&) {
  services_.log.CountUnparsed();
  throw;
}

void Session::ExecuteNext(std::string_view sql, size_t& position, bool may_be_followed, ResultWriter& result) {
  NamingPosition(sql, [&] {
    const size_t begin = position;
    const sql::Statement statement = Parse(sql, position, may_be_followed);
    const std::string_view text = sql.substr(begin, position - begin);
    Execute(statement, text, ListedText(text), result);
  });
}

std::vector<ColumnDef> Session::Describe(std::string_view sql) {
  return NamingPosition(sql, [&] {
    size_t position = 0;
    const sql::Statement statement = sql::ParseStatement(sql, position);
    const auto* select = std::get_if<sql::Select>(&statement);
    if (select == nullptr) return std::vector<ColumnDef>();
    services_.processes.BeginStatement(state_.id, ListedText(sql), TimeoutOf(state_.variables, true));
    const absl::Cleanup end = [&] { services_.processes.EndStatement(state_.id, state_.database); };
    StatementEnvironment environment(services_, state_);
    environment.RunNothing();
    return BindSelect(*select, environment).result;
  });
}

void Session::ExecuteLoad(const HttpLoad& load, ResultWriter& result) {
  const sql::Load statement = LoadOf(load);
  for (const auto& [name, variable] : {std::pair("timeout", "query_timeout"), std::pair("timezone", "time_zone")}) {
    if (load.headers.contains(name)) SetVariable(variable, load.headers.at(name));
  }
  Execute(statement, &load, fmt::format("Stream Load into {}.{}", load.database, load.table), result);
}

void Session::Execute(const sql::Statement& statement, StatementSource source, std::string text, ResultWriter& result) {
  const bool is_change = std::visit([]<typename Kind>(const Kind&) { return sql::kIsChange<Kind>; }, statement);
  services_.processes.BeginStatement(state_.id, std::move(text),
                                     TimeoutOf(state_.variables, std::holds_alternative<sql::Select>(statement)));
  const auto end = [&](const Error* error) {
    services_.log.Add(state_.id, services_.processes.EndStatement(state_.id, state_.database), is_change, error);
  };
  try {
    Dispatch(statement, source, is_change, result);
  } catch (const std::exception& exception) {
    const Error error = Error::From(exception);
    end(&error);
    throw;
  }
  end(nullptr);
}

void Session::Dispatch(const sql::Statement& statement, StatementSource source, bool is_change, ResultWriter& result) {
  const auto here = [&] {
    if (is_change) Authorize(statement, *services_.catalog.snapshot(), state_);
    std::visit([&](const auto& kind) { fe::Execute(kind, {services_, state_, result}); }, statement);
  };
  if (!is_change) return here();
  if (state_.is_read_only || state_.variables.Number("transaction_read_only") != 0)
    Fail(ErrorCode::kReadOnlyTransaction, "Cannot execute statement in a READ ONLY transaction");
  const auto new_query = [&] { return StatementEnvironment(services_, state_).query(); };
  const auto there = [&] {
    may_forward_ ? services_.leader.Forward(source, state_, *new_query(), result) : FailNotLeader();
  };
  services_.leader.OnLeader(here, there, [&] { return may_forward_ && result.Retract() ? new_query() : nullptr; });
}

void Session::SetVariable(const std::string& name, const std::string& text) {
  state_.variables.Set(name, MakeString(text));
}

void Session::UseDatabase(const std::string& name) {
  ResultWriter result;
  const std::vector<std::string_view> parts = Split(name, ".");
  const bool is_qualified = parts.size() == 2 && services_.catalog.snapshot()->databases.Find(name) == nullptr;
  fe::Execute(
      sql::Use{sql::ObjectKind::kDatabase, is_qualified ? sql::Name(parts.begin(), parts.end()) : sql::Name{name}},
      {services_, state_, result});
  services_.processes.SetSession(state_.id, state_.account, state_.database);
}

std::vector<ColumnDef> Session::KnownColumns(const std::string& table) const {
  const TableOpener tables(services_, std::make_shared<QueryState>("", 0));
  const TableName name = state_.TableNamed({table});
  Access(*services_.LatestCatalog(), state_).RequireSight(name);
  if (name.database == kSystemDatabase) return SystemTableNamed(name.table).Columns();
  if (const OlapTablePtr olap = services_.catalog.snapshot()->FindOlapTable(name)) return olap->schema->definitions();
  if (tables.Define(name).view) return {};
  const std::shared_ptr<const EsTable> last_seen = tables.OpenAsLastSeen(name);
  return last_seen ? last_seen->columns() : tables.Define(name).columns;
}

}  // namespace trawl::fe
