#include "fe/journal/etcd_client.h"

#include <grpcpp/create_channel.h>

#include "core/base/address.h"
#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/net/grpc_security.h"
#include "proto/etcd.grpc.pb.h"

namespace trawl::fe {
namespace {

namespace api = etcdserverpb;
using Channel = std::shared_ptr<grpc::Channel>;

// Well under a lease, so that one can still be renewed when an endpoint hangs.
constexpr std::chrono::milliseconds kPatience{1500};

Channel Connect(std::string_view endpoint, const Security& security) {
  constexpr int kReconnectMs = 200;
  const bool uses_tls = endpoint.starts_with("https://");
  const bool has_scheme = uses_tls || endpoint.starts_with("http://");
  const std::optional<Address> address = Address::Parse(has_scheme ? Split(endpoint, "://")[1] : endpoint);
  if (!address)
    Fail(ErrorCode::kOther, "etcd_endpoints is [https://]host:port with commas between; '{}' is not", endpoint);
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kReconnectMs);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kReconnectMs);
  return grpc::CreateCustomChannel(address->ToString(), ClientCredentials(security, uses_tls), arguments);
}

void Write(const EtcdClient::Operation& operation, const std::string& prefix, api::Operation& sent) {
  const auto write_keys = [&](const auto& keys, api::Keys& out) {
    out.set_key(prefix + keys.key);
    if (!keys.end.empty()) out.set_range_end(prefix + keys.end);
  };
  Match(
      operation,
      [&](const EtcdClient::Get& get) {
        write_keys(get, *sent.mutable_get());
        sent.mutable_get()->set_limit(get.limit);
      },
      [&](const EtcdClient::Erase& erase) { write_keys(erase, *sent.mutable_erase()); },
      [&](const EtcdClient::Put& put) {
        sent.mutable_put()->set_key(prefix + put.key);
        sent.mutable_put()->set_value(put.value);
        sent.mutable_put()->set_lease(put.lease);
      });
}

api::LeaseName NameOf(int64_t lease) {
  api::LeaseName name;
  name.set_id(lease);
  return name;
}

}  // namespace

EtcdClient::EtcdClient(const std::string& endpoints, const std::string& prefix, const Security& security)
    : prefix_(prefix.ends_with('/') ? prefix : prefix + "/"),
      name_(fmt::format("etcd at {}, under {}", endpoints, prefix_)) {
  for (const std::string_view endpoint : Split(endpoints, ",")) channels_.push_back(Connect(Trim(endpoint), security));
}

template <typename Attempt>
void EtcdClient::Call(const Attempt& attempt) {
  grpc::Status status;
  for (size_t first = current_, tried = 0; tried < channels_.size(); ++tried) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kPatience);
    const size_t endpoint = (first + tried) % channels_.size();
    status = attempt(channels_[endpoint], context);
    current_ = status.ok() ? endpoint : endpoint + 1;
    if (status.ok()) return;
  }
  Fail(ErrorCode::kOther, "No answer from {}: {}", name_, status.error_message());
}

EtcdClient::Result EtcdClient::Transact(const std::vector<Condition>& conditions, const std::vector<Operation>& then,
                                        const std::vector<Operation>& otherwise) {
  api::TxnRequest request;
  for (const auto& [key, wanted] : conditions) {
    api::Compare& compare = *request.add_compare();
    compare.set_key(prefix_ + key);
    const auto* value = std::get_if<std::string>(&wanted);
    compare.set_target(value != nullptr ? api::Compare::VALUE : api::Compare::CREATE);
    value != nullptr ? compare.set_value(*value) : compare.set_create_revision(std::get<int64_t>(wanted));
  }
  for (const Operation& operation : then) Write(operation, prefix_, *request.add_success());
  for (const Operation& operation : otherwise) Write(operation, prefix_, *request.add_failure());
  api::TxnResponse reply;
  Call([&](const Channel& channel, auto& context) { return api::KV::Stub(channel).Txn(&context, request, &reply); });

  Result result{reply.succeeded(), reply.header().revision()};
  for (const api::TxnResponse::Result& one : reply.results()) {
    std::vector<Entry>& entries = result.entries.emplace_back();
    for (const api::TxnResponse::Entry& entry : one.range().entries())
      entries.push_back({entry.key().substr(prefix_.size()), entry.value(), entry.create_revision(), entry.lease()});
  }
  return result;
}

void EtcdClient::Compact(int64_t revision) {
  api::CompactionRequest request;
  request.set_revision(revision);
  api::Nothing reply;
  Call([&](const Channel& channel, auto& context) {
    const grpc::Status status = api::KV::Stub(channel).Compact(&context, request, &reply);
    return status.error_code() == grpc::OUT_OF_RANGE ? grpc::Status::OK : status;  // someone else has
  });
}

int64_t EtcdClient::GrantLease(int seconds) {
  api::LeaseGrantRequest request;
  request.set_seconds(seconds);
  api::LeaseReply reply;
  Call([&](const Channel& channel, auto& context) {
    return api::Lease::Stub(channel).LeaseGrant(&context, request, &reply);
  });
  return reply.id();
}

bool EtcdClient::RenewLease(int64_t lease) {
  api::LeaseReply reply;
  Call([&](const Channel& channel, auto& context) {
    const auto stream = api::Lease::Stub(channel).LeaseKeepAlive(&context);
    const bool is_answered = stream->Write(NameOf(lease)) && stream->WritesDone() && stream->Read(&reply);
    const grpc::Status status = stream->Finish();
    return is_answered ? grpc::Status::OK : grpc::Status(grpc::UNAVAILABLE, status.error_message());
  });
  return reply.seconds() > 0;
}

void EtcdClient::RevokeLease(int64_t lease) {
  api::Nothing reply;
  Call([&](const Channel& channel, auto& context) {
    const grpc::Status status = api::Lease::Stub(channel).LeaseRevoke(&context, NameOf(lease), &reply);
    return status.error_code() == grpc::NOT_FOUND ? grpc::Status::OK : status;
  });
}

}  // namespace trawl::fe
