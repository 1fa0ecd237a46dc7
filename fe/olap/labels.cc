#include "fe/olap/labels.h"

namespace trawl::fe {
namespace {

constexpr std::chrono::seconds kKeepFor = std::chrono::days(3);

}  // namespace

Labels::Labels(CatalogStore& catalog)
    : catalog_(catalog), expiry_(std::chrono::hours(1), [this] {
        if (catalog_.term() != 0) catalog_.ForgetLabelsBefore(std::time(nullptr) - kKeepFor.count());
      }) {}

Claim Labels::Take(const std::string& database, const std::string& label) {
  if (label.empty()) return nullptr;
  CheckName(label);
  const std::lock_guard lock(mutex_);
  if (catalog_.snapshot()->Database(database).labels.Find(label) != nullptr)
    Fail(ErrorCode::kLabelFinished, "Label '{}' has already been loaded", label);
  if (!running_.emplace(database, label).second) Fail(ErrorCode::kLabelRunning, "Label '{}' is being loaded", label);
  return {this, [this, key = std::pair(database, label)](void*) {
            const std::lock_guard release_lock(mutex_);
            running_.erase(key);
          }};
}

}  // namespace trawl::fe
