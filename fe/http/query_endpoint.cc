#include "fe/http/query_endpoint.h"

#include "core/base/text.h"
#include "core/base/utf8.h"
#include "fe/http/http_login.h"
#include "fe/http/row_formats.h"
#include "fe/session/session.h"
#include "fe/sql/lexer.h"
#include "fe/sql/parser.h"

namespace trawl::fe {
namespace {

// It holds back the first rows, so that a query which fails early can be tried again, or answered with an error's
// status.
class StreamedResult final : public ResultWriter {
 public:
  StreamedResult(RowFormat& format, HttpReply& reply, std::function<std::string()> query_id)
      : format_(format), reply_(reply), query_id_(std::move(query_id)) {}

  void Begin(const std::vector<ColumnDef>& columns) override {
    id_ = query_id_();
    format_.Begin(columns, held_);
  }

  void Add(const Batch& batch) override {
    constexpr size_t kChunkBytes = size_t{128} << 10;
    for (size_t row = 0; row < batch.rows; ++row) {
      format_.AddRow(batch, row, held_);
      if (held_.size() >= kChunkBytes) Flush();
    }
  }

  bool Retract() override {
    if (reply_.has_begun()) return false;
    held_.clear();
    return true;
  }

  void Wrote(const olap::WriteReport& report) override {
    written_ = report;
    id_ = query_id_();
  }

  void Finish() {
    reply_.AddHeader("X-Trawl-Affected-Rows", std::to_string(written_.rows));
    reply_.AddHeader("X-Trawl-Skipped-Rows", std::to_string(written_.bad_rows));
    Flush();
    reply_.End();
  }

  // The reply is left without its end, and so no client takes it for whole.
  void Break(const Error& error) {
    held_.clear();
    format_.Break(error, held_);
    Flush();
  }

 private:
  void Flush() {
    if (!reply_.has_begun()) {
      if (!id_.empty()) reply_.AddHeader("X-Trawl-Query-Id", id_);
      reply_.Begin(format_.content_type());
    }
    reply_.AddChunk(held_);
    held_.clear();
  }

  RowFormat& format_;
  HttpReply& reply_;
  const std::function<std::string()> query_id_;
  std::string id_;
  std::string held_;
  olap::WriteReport written_;
};

std::string ReadSql(const HttpRequest& request) {
  std::string sql;
  const bool is_whole = request.read_body([&](std::string_view bytes) {
    if ((sql += bytes).size() > kMaxPacketBytes)
      Fail(ErrorCode::kPacketTooLarge, "The SQL is longer than {} bytes", kMaxPacketBytes);
  });
  if (!is_whole)
    Fail(ErrorCode::kBadArguments,
         "The SQL did not arrive whole; send it as the body itself, as `curl --data-binary` does");
  if (!IsValidUtf8(sql) || sql.substr(0, 2).find('\0') != std::string::npos)
    Fail(ErrorCode::kBadValue, "The SQL is not UTF-8 text");
  return sql;
}

// Before any runs, so that this leaves nothing half done.
void CheckScript(std::string_view sql) {
  for (size_t position = 0, begin = 0;; begin = position) {
    sql::LexStatement(sql, position);
    if (!sql::HasStatement(sql, position)) return;
    const sql::Statement statement = sql::ParseStatement(sql, begin);
    if (std::holds_alternative<sql::Select>(statement) || std::holds_alternative<sql::Show>(statement) ||
        std::holds_alternative<sql::Explain>(statement))
      Fail(ErrorCode::kNotSupported, "Only the last statement of a request may give rows");
  }
}

}  // namespace

void ServeQuery(const HttpRequest& request, HttpReply& reply, const Services& services) {
  Session session(services, PeerOf(request.socket, request.client), LogIn(request, services));
  if (!request.takes_chunks)
    Fail(ErrorCode::kNotSupported, "This needs HTTP/1.1, without which a result that was cut short would look whole");
  for (const auto& [name, value] : request.parameters) {
    if (name != "format" && name != "database") session.SetVariable(name, value);
  }
  const std::unique_ptr<RowFormat> format = RowFormat::Named(request.Parameter("format"));
  const std::string sql = ReadSql(request);
  CheckScript(sql);
  if (!request.Parameter("database").empty()) session.UseDatabase(request.Parameter("database"));
  StreamedResult result(*format, reply, [&] { return services.processes.QueryIdOf(session.state().id); });
  try {
    size_t position = 0;
    do {
      session.ExecuteNext(sql, position, true, result);
    } while (sql::HasStatement(sql, position));
  } catch (const std::exception& error) {
    if (!reply.has_begun()) throw;
    return result.Break(Error::From(error));
  }
  result.Finish();
}

}  // namespace trawl::fe
