#include "fe/es/cache_history.h"

namespace trawl::fe {
namespace {

constexpr std::chrono::minutes kKeepFactsFor{1};
constexpr std::chrono::hours kKeepUsesFor{24};

}  // namespace

CacheHistory::IndexFacts CacheHistory::FactsOf(const std::string& index, const std::function<IndexFacts()>& ask) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  if (const auto known = facts_.find(index); known != facts_.end() && now - known->second.second < kKeepFactsFor)
    return known->second.first;
  lock.unlock();
  const IndexFacts facts = ask();
  lock.lock();
  facts_[index] = {facts, now};
  if (now - last_sweep_ > kKeepFactsFor) {
    last_sweep_ = now;
    std::erase_if(facts_, [&](const auto& entry) { return now - entry.second.second > kKeepFactsFor; });
    std::erase_if(uses_, [&](const auto& entry) { return now - entry.second.last_time > kKeepUsesFor; });
  }
  return facts;
}

bool CacheHistory::NoteUse(const std::vector<std::string>& columns, const std::string& query) {
  const std::lock_guard lock(mutex_);
  bool were_all_used = true;
  for (const std::string& column : columns) {
    const auto known = uses_.find(column);
    were_all_used &= known != uses_.end() && known->second.first_query != query;
    if (!query.empty()) uses_.try_emplace(column, Use{query}).first->second.last_time = Clock::now();
  }
  return were_all_used;
}

}  // namespace trawl::fe
