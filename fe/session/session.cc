#include "fe/session/session.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "core/base/text.h"
#include "fe/session/statements.h"
#include "fe/sql/lexer.h"
#include "fe/sql/parser.h"

namespace trawl::fe {

Session::Session(const Services& services, const ProcessList::Peer& peer, const std::string& user)
    : services_(services), state_{services.processes.Add(peer), user} {}

Session::~Session() { services_.processes.Remove(state_.id); }

void Session::ExecuteNext(std::string_view sql, size_t& position, bool may_be_followed, ResultWriter& result) try {
  constexpr size_t kMaxListedBytes = 4096;
  const size_t begin = position;
  const sql::Statement statement = sql::ParseStatement(sql, position);
  if (!may_be_followed && sql::HasStatement(sql, position)) {
    sql::FailSyntax(sql, position, "this connection has not asked for several statements in one query");
  }
  Execute(statement, sql::MaskSecrets(Abbreviate(Trim(sql.substr(begin, position - begin)), kMaxListedBytes)), result);
} catch (const Error& error) {
  if (!error.position) throw;
  Fail(error.code(), "{} (at {})", error.what(), sql::DescribePosition(sql, *error.position));
}

void Session::Execute(const sql::Statement& statement, std::string text, ResultWriter& result) {
  const auto timeout = static_cast<int64_t>(std::min<Int128>(state_.variables.Number("query_timeout"), INT32_MAX));
  services_.processes.BeginStatement(state_.id, std::move(text), std::chrono::seconds(timeout));
  const absl::Cleanup end = [&] { services_.processes.EndStatement(state_.id, state_.database); };
  std::visit([&](const auto& kind) { fe::Execute(kind, {services_, state_, result}); }, statement);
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
  const QueryState no_query("", 0);
  const TableOpener tables(services_.catalog, services_.sync, no_query);
  const TableName name = state_.TableNamed({table});
  if (const OlapTablePtr olap = services_.catalog.snapshot()->FindOlapTable(name)) return olap->schema->definitions();
  if (tables.Define(name).view) return {};
  const std::shared_ptr<const EsTable> last_seen = tables.OpenAsLastSeen(name);
  return last_seen ? last_seen->columns() : tables.Define(name).columns;
}

}  // namespace trawl::fe
