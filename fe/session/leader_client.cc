#include "fe/session/leader_client.h"

#include "core/base/overloaded.h"
#include "core/column/wire.h"
#include "core/rpc/channels.h"
#include "fe/session/session_image.h"
#include "proto/leader.grpc.pb.h"

namespace trawl::fe {
namespace {

using Stream = grpc::ClientReaderWriter<wire::Forwarded, wire::LeaderReply>;

// Longer than a dead leader's lease lasts.
constexpr std::chrono::seconds kWaitForLeader{15};
constexpr std::chrono::milliseconds kRetryEvery{100};

// A write fails once the leader has given up on the file, and its reply then says why.
void SendFile(const std::string& name, ResultWriter& client, Stream& leader) {
  wire::Forwarded piece;
  client.ReadFile(name, [&](std::string_view bytes) {
    piece.set_file_bytes(bytes.data(), bytes.size());
    leader.Write(piece);
  });
  piece.set_file_has_ended(true);
  leader.Write(piece);
}

}  // namespace

LeaderClient::LeaderClient(Frontends& frontends, CatalogStore& catalog, const Security& security)
    : frontends_(frontends),
      catalog_(catalog),
      channels_(std::make_unique<rpc::Channels>(security)),
      watch_(std::chrono::milliseconds(300), [this] { CancelCallsToDeposed(); }) {}

LeaderClient::~LeaderClient() = default;

void LeaderClient::OnLeader(const std::function<void()>& here, const std::function<void()>& there,
                            const std::function<std::shared_ptr<QueryState>()>& before_retry) {
  for (std::optional<std::chrono::steady_clock::time_point> deadline;;) {
    try {
      frontends_.CatchUp();
      return frontends_.is_leader() ? here() : there();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotLeader) throw;
      if (!deadline) deadline = std::chrono::steady_clock::now() + kWaitForLeader;
      const std::shared_ptr<QueryState> query = std::chrono::steady_clock::now() < deadline ? before_retry() : nullptr;
      if (!query) throw;
      query->Sleep(kRetryEvery);
    }
  }
}

void LeaderClient::Forward(StatementSource source, SessionState& session, QueryState& query, ResultWriter& result) {
  wire::Forwarded request;
  WriteImage(session, *request.mutable_session());
  Match(
      source, [&](std::string_view sql) { request.set_sql(sql.data(), sql.size()); },
      [&](const HttpLoad* load) {
        wire::Forwarded::StreamLoad& sent = *request.mutable_stream_load();
        sent.set_database(load->database);
        sent.set_table(load->table);
        for (const auto& [name, value] : load->headers) {
          wire::Forwarded::Header& header = *sent.add_headers();
          header.set_name(name);
          header.set_value(value);
        }
      });
  Call(request, query, &session, &result);
}

void LeaderClient::AddArrayFields(const TableName& table, const FieldSet& fields,
                                  const std::shared_ptr<QueryState>& query) {
  const auto there = [&] {
    wire::Forwarded request;
    wire::Forwarded::ArrayFields& sent = *request.mutable_array_fields();
    sent.set_catalog(table.catalog);
    sent.set_database(table.database);
    sent.set_table(table.table);
    sent.mutable_fields()->Add(fields.begin(), fields.end());
    Call(request, *query, nullptr, nullptr);
    frontends_.CatchUp();
  };
  OnLeader([&] { catalog_.AddArrayFields(table, fields); }, there, [&] { return query; });
}

void LeaderClient::Call(const wire::Forwarded& request, QueryState& query, SessionState* session,
                        ResultWriter* result) {
  const std::optional<Election::Leader> leader = frontends_.Leader();
  if (!leader) FailNotLeader();
  const auto context = std::make_shared<grpc::ClientContext>();
  channels_->Authorize(*context);
  {
    const std::lock_guard lock(mutex_);
    calls_.emplace_back(leader->term, context);
  }
  query.OnAbort([weak = std::weak_ptr(context)] {
    if (const std::shared_ptr<grpc::ClientContext> call = weak.lock()) call->TryCancel();
  });
  const std::unique_ptr<Stream> stream = wire::LeaderService::Stub(channels_->To(leader->rpc)).Forward(context.get());

  wire::LeaderReply reply;
  const bool was_ready = stream->Read(&reply) && reply.is_ready();
  DeferredFailure upload;
  if (was_ready && stream->Write(request) && stream->Read(&reply) && reply.has_wanted_file()) {
    upload.Try([&] {
      SendFile(reply.wanted_file(), *result, *stream);
      stream->Read(&reply);
    });
  }
  if (was_ready && !reply.has_outcome()) context->TryCancel();
  const grpc::Status status = stream->Finish();
  if (status.error_code() == grpc::UNAUTHENTICATED) throw Error(ErrorCode::kOther, status.error_message());
  upload.Rethrow();

  if (!was_ready) query.ThrowIfAborted();
  if (!was_ready) FailNotLeader();
  if (!reply.has_outcome()) {
    Fail(query.is_aborted() ? query.reason().code() : ErrorCode::kOutcomeUnknown,
         "{} while the leader at {} ran the statement, which may or may not have taken effect",
         query.is_aborted() ? query.reason().what() : "The connection was lost", leader->rpc.ToString());
  }
  const wire::LeaderReply::Outcome& outcome = reply.outcome();
  if (result != nullptr && !outcome.report().empty()) {
    olap::WriteReport report;
    report.AddBatch(DecodeBatch(outcome.report()));
    result->Wrote(report);
  }
  if (outcome.error_code() != 0) throw Error(static_cast<ErrorCode>(outcome.error_code()), outcome.error());
  if (session != nullptr) ReadImage(outcome.session(), *session);
}

void LeaderClient::CancelCallsToDeposed() {
  std::unique_lock lock(mutex_);
  std::erase_if(calls_, [](const auto& call) { return call.second.expired(); });
  const auto calls = calls_;
  lock.unlock();
  const std::optional<Election::Leader> leader = calls.empty() ? std::nullopt : frontends_.Leader();
  for (const auto& [term, weak] : calls) {
    const std::shared_ptr<grpc::ClientContext> call = weak.lock();
    if (call && (!leader || leader->term != term)) call->TryCancel();
  }
}

}  // namespace trawl::fe
