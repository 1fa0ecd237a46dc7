#include "fe/cluster/frontends.h"

namespace trawl::fe {

Frontends::Frontends(Frontend self, Election* election, CatalogStore& catalog, Membership& membership)
    : self_(std::move(self)), election_(election), catalog_(catalog), membership_(membership) {
  self_.is_leader = election_ == nullptr;
}

void Frontends::Join() {
  constexpr std::chrono::milliseconds kFollowEvery{250};
  if (election_ == nullptr) return;
  election_->Start();
  Follow();
  follower_.emplace(kFollowEvery, [this] { Follow(); });
}

void Frontends::CatchUp() {
  if (election_ == nullptr) return;
  catalog_.CatchUp();
  membership_.FollowCatalog();
}

void Frontends::Follow() {
  CatchUp();
  const Term term = catalog_.term();
  if (std::exchange(logged_term_, term) != term) LogInfo("This frontend now {}", term != 0 ? "leads" : "follows");
}

void Frontends::Forget(const Address& rpc) const {
  if (election_ == nullptr) Fail(ErrorCode::kOther, "With no etcd_endpoints, this is the only frontend");
  election_->Forget(rpc);
}

}  // namespace trawl::fe
