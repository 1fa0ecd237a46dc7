#include "be/storage/upkeep.h"

namespace trawl::be {
namespace {

constexpr std::chrono::milliseconds kLookEvery{100};
constexpr std::chrono::milliseconds kQuietAfter{500};
constexpr int kMergesPerTurn = 16;
// Long enough for a query to get from its planning to its backends. One that takes longer is planned again.
constexpr std::chrono::seconds kKeepVersionsFor{5};

}  // namespace

Upkeep::Upkeep(TabletStore& store)
    : store_(store), compactor_(kLookEvery, [this] { CompactChanged(); }), sweeper_(std::chrono::seconds(1), [this] {
        store_.staging().DropExpired();
        store_.ForgetVersionsOlderThan(Tablet::Clock::now() - kKeepVersionsFor);
      }) {}

void Upkeep::CompactChanged() {
  for (const int64_t id : store_.TakeChanged()) changed_[id] = Tablet::Clock::now();
  std::erase_if(changed_, [&](const auto& entry) {
    const auto& [id, time] = entry;
    const bool is_quiet = Tablet::Clock::now() > time + kQuietAfter;
    try {
      // A busy tablet gets a few merges, and then the others have their turn.
      int merges = 0;
      while (merges < kMergesPerTurn && store_.Compact(id, is_quiet)) ++merges;
      return is_quiet && merges < kMergesPerTurn;
    } catch (const std::exception& error) {
      LogWarning("Tablet {} was not compacted: {}", id, error.what());
      return true;  // until it changes again
    }
  });
}

}  // namespace trawl::be
