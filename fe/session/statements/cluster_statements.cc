// ALTER SYSTEM.

#include <algorithm>

#include "core/base/text.h"
#include "fe/session/statements/statements.h"

namespace trawl::fe {
namespace {

// One process under two names would be given two shares of a query under one identity.
void CheckIsNew(const Address& address, const std::vector<Backend>& known) {
  const std::vector<std::string> ips = ResolveHost(address.host);
  if (ips.empty()) Fail(ErrorCode::kOther, "Unknown host '{}'", address.host);
  for (const Backend& backend : known) {
    if (backend.heartbeat.port == address.port && std::ranges::find_first_of(ips, backend.ips) != ips.end()) {
      Fail(ErrorCode::kOther, "Backend {} already exists", backend.heartbeat.ToString());
    }
  }
}

}  // namespace

void Execute(const sql::AlterNodes& alter, const StatementCall& call) {
  using enum sql::AlterNodes::Action;
  std::vector<Address> addresses;
  for (const std::string& text : alter.addresses) {
    const std::optional<Address> address = Address::Parse(Trim(text));
    if (!address) {
      Fail(ErrorCode::kSyntax, "{}, not by '{}'",
           alter.action == kDropFrontend ? "A frontend is named by host:rpc_port"
                                         : "A backend is named by host:heartbeat_service_port",
           Abbreviate(text));
    }
    if (alter.action == kAddBackend) CheckIsNew(*address, call.services.membership.All());
    addresses.push_back(*address);
  }
  CatalogStore& catalog = call.services.catalog;
  switch (alter.action) {
    case kAddBackend:
      catalog.AddBackends(addresses);
      break;
    case kDropBackend:
      catalog.DropBackends(addresses);
      break;
    case kDecommission:
    case kCancelDecommission:
      catalog.SetLeaving(addresses, alter.action == kDecommission);
      break;
    case kDropFrontend:
      for (const Address& address : addresses) call.services.frontends.Forget(address);
  }
  call.services.membership.FollowCatalog();
}

void Execute(const sql::CreateImage&, const StatementCall& call) { call.services.catalog.Checkpoint(); }

}  // namespace trawl::fe
