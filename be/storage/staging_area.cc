#include "be/storage/staging_area.h"

namespace trawl::be {

void StagingArea::Stage(const std::string& id, int64_t tablet, bool deletes, RowsetPtr rowset) {
  const std::lock_guard lock(mutex_);
  StagedWrite& write = entries_[id].writes[tablet];
  (deletes ? write.deletions : write.insertions).push_back(std::move(rowset));
}

void StagingArea::Pin(const std::string& id, VersionPtr version) {
  const std::lock_guard lock(mutex_);
  entries_[id].pinned = std::move(version);
}

std::map<int64_t, StagedWrite> StagingArea::Take(const std::string& id) {
  const std::lock_guard lock(mutex_);
  auto entry = entries_.extract(id);
  return entry.empty() ? std::map<int64_t, StagedWrite>() : std::move(entry.mapped().writes);
}

void StagingArea::Renew(std::span<const std::string> ids) {
  const std::lock_guard lock(mutex_);
  for (const std::string& id : ids) {
    if (const auto entry = entries_.find(id); entry != entries_.end()) entry->second.last_heard = Clock::now();
  }
}

void StagingArea::DropExpired() {
  std::vector<Entry> expired;  // their files are deleted outside the lock
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) {
    const bool is_expired = entry.second.last_heard + QueryState::kLease < Clock::now();
    if (is_expired) expired.push_back(entry.second);
    return is_expired;
  });
}

}  // namespace trawl::be
