#include "fe/session/session.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/expr/build.h"
#include "fe/session/statements/statements.h"
#include "fe/sql/lexer.h"
#include "fe/sql/parser.h"

namespace trawl::fe {

namespace {

template <typename... Kinds>
bool IsOneOf(const sql::Statement& statement) {
  return (std::holds_alternative<Kinds>(statement) || ...);
}

}  // namespace

Session::Session(const Services& services, const ProcessList::Peer& peer, SessionState state, bool may_forward)
    : services_(services), may_forward_(may_forward), state_(std::move(state)) {
  state_.id = services.processes.Add(peer);
}

Session::~Session() { services_.processes.Remove(state_.id); }

void Session::ExecuteNext(std::string_view sql, size_t& position, bool may_be_followed, ResultWriter& result) try {
  constexpr size_t kMaxListedBytes = 4096;
  const size_t begin = position;
  const sql::Statement statement = sql::ParseStatement(sql, position);
  if (!may_be_followed && sql::HasStatement(sql, position)) {
    sql::FailSyntax(sql, position, "this connection has not asked for several statements in one query");
  }
  const std::string_view text = sql.substr(begin, position - begin);
  Execute(statement, text, sql::MaskSecrets(Abbreviate(Trim(text), kMaxListedBytes)), result);
} catch (const Error& error) {
  if (!error.position) throw;
  Fail(error.code(), "{} (at {})", error.what(), sql::DescribePosition(sql, *error.position));
}

void Session::ExecuteLoad(const HttpLoad& load, ResultWriter& result) {
  const sql::Load statement = LoadOf(load);
  for (const auto& [name, variable] : {std::pair("timeout", "query_timeout"), std::pair("timezone", "time_zone")}) {
    if (load.headers.contains(name)) state_.variables.Set(variable, MakeString(load.headers.at(name)));
  }
  Execute(statement, &load, fmt::format("Stream Load into {}.{}", load.database, load.table), result);
}

void Session::Execute(const sql::Statement& statement, StatementSource source, std::string text, ResultWriter& result) {
  const auto timeout = static_cast<int64_t>(std::min<Int128>(state_.variables.Number("query_timeout"), INT32_MAX));
  services_.processes.BeginStatement(state_.id, std::move(text), std::chrono::seconds(timeout));
  const absl::Cleanup end = [&] { services_.processes.EndStatement(state_.id, state_.database); };
  const auto here = [&] {
    std::visit([&](const auto& kind) { fe::Execute(kind, {services_, state_, result}); }, statement);
  };
  if (IsOneOf<sql::Select, sql::Explain, sql::Show, sql::Use, sql::Set, sql::Kill, sql::TransactionControl>(statement))
    return here();

  const auto new_query = [&] { return StatementEnvironment(services_, state_).query(); };
  const auto there = [&] {
    may_forward_ ? services_.leader.Forward(source, state_, *new_query(), result) : FailNotLeader();
  };
  services_.leader.OnLeader(here, there, [&] { return may_forward_ && result.Retract() ? new_query() : nullptr; });
}

void Session::UseDatabase(const std::string& name, ResultWriter& result) {
  const std::vector<std::string_view> parts = Split(name, ".");
  const bool is_qualified = parts.size() == 2 && services_.catalog.snapshot()->databases.Find(name) == nullptr;
  fe::Execute(
      sql::Use{sql::ObjectKind::kDatabase, is_qualified ? sql::Name(parts.begin(), parts.end()) : sql::Name{name}},
      {services_, state_, result});
  services_.processes.EndStatement(state_.id, state_.database);
}

std::vector<ColumnDef> Session::KnownColumns(const std::string& table) const {
  const TableOpener tables(services_, std::make_shared<QueryState>("", 0));
  const TableName name = state_.TableNamed({table});
  if (const OlapTablePtr olap = services_.catalog.snapshot()->FindOlapTable(name)) return olap->schema->definitions();
  if (tables.Define(name).view) return {};
  const std::shared_ptr<const EsTable> last_seen = tables.OpenAsLastSeen(name);
  return last_seen ? last_seen->columns() : tables.Define(name).columns;
}

}  // namespace trawl::fe
