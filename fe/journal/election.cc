#include "fe/journal/election.h"

#include <algorithm>

#include "core/base/error.h"
#include "proto/journal.pb.h"

namespace trawl::fe {
namespace {

using Get = EtcdClient::Get;
using Put = EtcdClient::Put;

constexpr int kLeaseSeconds = 4;
constexpr std::chrono::milliseconds kTendEvery{400};

std::string MemberKey(const Address& rpc) { return "frontends/" + rpc.ToString(); }
std::string AliveKey(const Address& rpc) { return "alive/" + rpc.ToString(); }

std::string Encode(const Frontend& frontend) {
  stored::Frontend record;
  record.set_host(frontend.rpc.host);
  record.set_rpc_port(frontend.rpc.port);
  record.set_query_port(frontend.query_port);
  record.set_http_port(frontend.http_port);
  record.set_version(frontend.version);
  return record.SerializeAsString();
}

Frontend Decode(const EtcdClient::Entry& entry) {
  stored::Frontend record;
  if (!record.ParseFromString(entry.value)) Fail(ErrorCode::kOther, "The key {} in etcd is damaged", entry.key);
  return {{record.host(), record.rpc_port()}, record.query_port(), record.http_port(), record.version()};
}

}  // namespace

Election::~Election() {
  timer_.reset();
  IgnoringFailure([&] {
    if (granted_ != 0) etcd_.RevokeLease(granted_);
  });
}

void Election::Start() {
  Tend();
  timer_.emplace(kTendEvery, [this] { Tend(); });
}

void Election::Tend() {
  if (lease_ == 0 || !etcd_.RenewLease(granted_)) {
    Resign();
    if (granted_ != 0) etcd_.RevokeLease(granted_);
    granted_ = etcd_.GrantLease(kLeaseSeconds);
    etcd_.Transact({}, {Put{MemberKey(self_.rpc), Encode(self_)}, Put{AliveKey(self_.rpc), "", granted_}});
    lease_ = granted_;
  }
  // A bid is a write even if it fails, so it looks first.
  if (!CurrentLeader()) etcd_.Transact({{kLeaderKey, 0}}, {Put{kLeaderKey, Encode(self_), granted_}});
}

Term Election::OwnTerm(const std::vector<EtcdClient::Entry>& leader_key) const {
  return !leader_key.empty() && leader_key[0].lease == lease_ ? leader_key[0].create_revision : 0;
}

std::optional<Election::Leader> Election::CurrentLeader() {
  const std::vector<EtcdClient::Entry> found = etcd_.Transact({}, {Get{kLeaderKey}}).entries.at(0);
  return found.empty() ? std::nullopt : std::optional(Leader{found[0].create_revision, Decode(found[0]).rpc});
}

std::vector<Frontend> Election::Members() {
  const auto found =
      etcd_.Transact({}, {EtcdClient::AllUnder("frontends/"), EtcdClient::AllUnder("alive/"), Get{kLeaderKey}}).entries;
  std::vector<Frontend> members;
  for (const EtcdClient::Entry& entry : found.at(0)) {
    Frontend& member = members.emplace_back(Decode(entry));
    const auto alive = std::ranges::find(found.at(1), AliveKey(member.rpc), &EtcdClient::Entry::key);
    member.is_alive = alive != found[1].end();
    member.is_leader = member.is_alive && !found.at(2).empty() && found[2][0].lease == alive->lease;
  }
  return members;
}

void Election::Forget(const Address& rpc) {
  const EtcdClient::Result result =
      etcd_.Transact({{AliveKey(rpc), 0}}, {Get{MemberKey(rpc)}, EtcdClient::Erase{MemberKey(rpc)}});
  if (!result.conditions_held) Fail(ErrorCode::kOther, "Frontend {} is alive; stop it first", rpc.ToString());
  if (result.entries.at(0).empty()) Fail(ErrorCode::kOther, "Frontend {} does not exist", rpc.ToString());
}

}  // namespace trawl::fe
