#include "core/es/client.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"

namespace trawl::es {
namespace {

constexpr size_t kMaxReasonBytes = 400;

// An error nests its causes; the innermost says most.
std::string Reason(const Json& error) {
  if (!error.is_object()) return error.is_string() ? error.get<std::string>() : error.dump();
  for (const char* member : {"failed_shards", "failures", "root_cause"}) {
    if (const auto list = error.find(member); list != error.end() && list->is_array() && !list->empty()) {
      return Reason(list->front());
    }
  }
  for (const char* member : {"error", "reason", "message", "Message"}) {
    const auto found = error.find(member);
    if (found == error.end() || found->is_null()) continue;
    std::string reason = Reason(*found);
    if (error.contains("type")) reason = fmt::format("{}: {}", Reason(error["type"]), reason);
    return error.contains("caused_by") ? fmt::format("{} ({})", reason, Reason(error["caused_by"])) : reason;
  }
  return error.dump();
}

// Whether a failure names one of the ways in which a node, or its copy of a shard, can be gone.
bool TellsOfLoss(std::string_view failure) {
  constexpr std::array kSigns = {"search_context_missing",
                                 "no_shard_available",
                                 "illegal_index_shard_state",
                                 "shard_not_found",
                                 "node_disconnected",
                                 "node_not_connected",
                                 "node_closed",
                                 "connect_transport",
                                 "node_not_available"};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) {
    return failure.find(fmt::format(R"("{}_exception")", sign)) != std::string_view::npos;
  });
}

std::string BasicToken(const Connection& connection) {
  return connection.password.empty() ? "" : absl::Base64Escape(connection.user + ":" + connection.password);
}

}  // namespace

std::string Request::Target() const {
  const auto pair = [](const auto& entry) { return fmt::format("{}={}", entry.first, UrlEncode(entry.second)); };
  return parameters.empty() ? path : fmt::format("{}?{}", path, JoinWith(parameters, "&", pair));
}

Client::Client(HttpClient& http, std::shared_ptr<const Connection> connection, std::string query_id,
               std::shared_ptr<MemoryAccount> memory)
    : http_(&http),
      connection_(std::move(connection)),
      bases_(connection_->hosts),
      query_id_(std::move(query_id)),
      memory_(std::move(memory)) {}

Client Client::Preferring(const std::string& url) const {
  Client client = *this;
  if (!url.empty()) {
    std::erase(client.bases_, url);
    client.bases_.insert(client.bases_.begin(), url);
  }
  return client;
}

Client Client::Only(const std::string& url) const {
  Client client = *this;
  client.bases_ = {url};
  return client;
}

Client Client::Seeing(bool frozen_indices) const {
  Client client = *this;
  client.sees_frozen_indices_ = frozen_indices;
  return client;
}

Client Client::Uncharged() const {
  Client client = *this;
  client.memory_ = nullptr;
  return client;
}

Future<HttpReply> Client::Send(Request request) const {
  const bool searches_index =
      request.path.rfind('/') > 0 && (request.path.ends_with("/_search") || request.path.ends_with("/_pit"));
  if (sees_frozen_indices_ && searches_index) request.parameters["ignore_throttled"] = "false";
  return http_->Send(
      {connection_, bases_, request.method, request.Target(), std::move(request.body), query_id_, memory_});
}

// A server or a proxy may echo the request in its complaint.
std::string Client::WithoutSecrets(std::string message) const {
  const Connection& connection = *connection_;
  for (const std::string& secret : {BasicToken(connection), connection.password, connection.api_key,
                                    connection.aws_secret_key, connection.aws_session_token, connection.client_key}) {
    if (!secret.empty()) message = JoinWith(Split(message, secret), "***", std::identity());
  }
  return Abbreviate(message, kMaxReasonBytes);
}

void Client::Check(const HttpReply& reply) const {
  if (reply.failure) throw Error(reply.failure->code(), WithoutSecrets(reply.failure->what()));
  if (reply.status / 100 == 2) return;
  const Json body = Json::parse(reply.text(), nullptr, false);
  const bool is_refusal =
      (reply.status / 100 == 4 && reply.status != 408 && reply.status != 429) || reply.status == 501;
  const bool is_loss = reply.status == 502 || reply.status == 503 || TellsOfLoss(reply.text());
  Fail(is_loss      ? ErrorCode::kSourceLost
       : is_refusal ? ErrorCode::kSourceRefused
                    : ErrorCode::kSourceFailed,
       "{} answered HTTP {}: {}", reply.base, reply.status,
       WithoutSecrets(body.is_discarded() ? std::string(Trim(reply.text())) : Reason(body)));
}

Json Client::Parse(const HttpReply& reply) const {
  Check(reply);
  Json body = Json::parse(reply.text(), nullptr, false);
  if (!body.is_object()) {
    Fail(ErrorCode::kSourceFailed, "{} is not Elasticsearch or OpenSearch; it answered: {}", reply.base,
         WithoutSecrets(std::string(Trim(reply.text()))));
  }
  if (body.contains("_shards")) CheckWhole(reply, body.value("timed_out", false), body["_shards"]);
  return body;
}

void Client::CheckWhole(const HttpReply& reply, bool timed_out, const Json& shards) const {
  if (timed_out) Fail(ErrorCode::kSourceFailed, "A search on {} timed out, so its result is partial", reply.base);
  const auto is_count = [&](const char* name) { return !shards.contains(name) || shards[name].is_number_integer(); };
  if (!shards.is_object() || !std::ranges::all_of(std::array{"total", "successful", "failed"}, is_count))
    Fail(ErrorCode::kSourceFailed, "A search on {} did not say which shards it read", reply.base);
  const int total = shards.value("total", 0);
  if (total == 0)
    Fail(ErrorCode::kSourceFailed, "A search on {} found no shard to read; has its index gone?", reply.base);
  if (shards.value("failed", 0) > 0 || shards.value("successful", total) < total) {
    const bool is_loss = !shards.contains("failures") || TellsOfLoss(shards.dump());
    Fail(is_loss ? ErrorCode::kSourceLost : ErrorCode::kSourceFailed, "A search on {} failed on some shards: {}",
         reply.base, WithoutSecrets(Reason(shards)));
  }
}

int64_t TotalHits(const Json& reply) {
  const Json& total = reply.at("hits").at("total");
  return (total.is_object() ? total.at("value") : total).get<int64_t>();
}

}  // namespace trawl::es
