#include "be/es/cache/cached_reader.h"

#include <algorithm>

#include "be/cache/compact_rows.h"
#include "be/es/cache/block_fetch.h"
#include "be/es/row_writer.h"
#include "core/expr/evaluate.h"

namespace trawl::be {
namespace {

using Product = es::ServerVersion::Product;

// So few are fetched with no point in time, and then checked against the census. That spares appends its cost.
constexpr size_t kMaxLiveBlocks = 4;
constexpr size_t kMaxBlocksPerFetch = 32;

struct Slot {
  es::Block block;
  BlockColumns columns;

  bool is_whole() const { return IsWhole(columns); }
};

class CachedRead {
 public:
  CachedRead(const SplitReader& split, ShardCaches& caches, std::function<void(BlockJob)> offer)
      : split_(split),
        scan_(split.read.scan()),
        index_(split.read.index()),
        caches_(caches),
        key_{scan_.connection, index_.name, split.requests.split().shards.at(0),
             split.requests.split().allocation + index_.cache_view},
        offer_(std::move(offer)) {
    for (size_t column = 0; column < scan_.columns.size(); ++column) {
      if (!index_.fields[column].is_uniform()) columns_.push_back(column);
    }
  }

  BatchStream Run(Product point_in_time) {
    BatchStream step = LookUp();
    co_await step;
    std::vector<Slot*> missing = Missing(slots_);
    if (!missing.empty() && missing.size() <= kMaxLiveBlocks) {
      step = Fetch(missing);
      co_await step;
      missing = Missing(slots_);
    }
    if (!missing.empty()) {
      step = OpenPointInTime(split_, point_in_time, pit_);
      co_await step;
      step = LookUp();
      co_await step;
    }
    Count("cache_hits", std::ssize(slots_) - std::ssize(Missing(slots_)) - std::exchange(fetched_, 0));

    for (std::span<Slot> rest = slots_; !rest.empty();) {
      const std::span<Slot> some = rest.first(NextFetchEnd(rest));
      rest = rest.subspan(some.size());
      step = Fetch(Missing(some));
      co_await step;
      const std::vector<es::Block> unread = Offer(some);
      co_yield Batch();
      if (unread.empty()) continue;
      // Under the scan's own filter, these give what they would with no cache, be it an error.
      const NarrowedRead direct(split_, unread, shard_->block_width(), {0, newest_ + 1}, split_.query);
      BatchStream pages = ReadPages(direct.reader(), es::ReadPath::kSource, pit_);
      for (std::optional<Batch> batch = co_await pages; batch; batch = co_await pages) co_yield std::move(*batch);
    }
  }

 private:
  static std::vector<Slot*> Missing(std::span<Slot> slots) {
    std::vector<Slot*> missing;
    for (Slot& slot : slots) {
      if (!slot.is_whole()) missing.push_back(&slot);
    }
    return missing;
  }

  void Count(std::string_view counter, int64_t amount) const {
    split_.query.profile().Add(split_.node, counter, amount);
  }

  // Takes a census, and from the cache what it has of those blocks.
  BatchStream LookUp() {
    constexpr int kMaxAttempts = 4;
    for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
      if (!shard_ && !(shard_ = caches_.Find(key_))) {
        const Future<es::HttpReply> asked = split_.Send(split_.requests.Extent());
        const es::HttpReply reply = co_await asked;
        const es::Json numbers = split_.client.Parse(reply).at("aggregations").at("numbers");
        const int64_t count = numbers.at("count");
        shard_ = caches_.FindOrAdd(
            key_, ShardCache::BlockWidthFor(
                      count, count > 0 ? numbers.at("max").get<int64_t>() - numbers.at("min").get<int64_t>() : 0));
      }
      // What has been settled since a point in time was opened may not hold within it.
      if (pit_->id().empty()) settled_ = shard_->settled();
      es::Census census;
      BatchStream step = TakeCensus(census);
      co_await step;
      if (shard_->Admit(census)) {
        AskForCheckpoint();
        FillSlots(census);
        co_return;
      }
      caches_.Drop(key_, *std::exchange(shard_, nullptr));
      settled_ = {};
    }
    Fail(ErrorCode::kSourceRefused, "The copies of a shard of index {} keep differing", index_.name);
  }

  // The settled blocks are counted last. If they have lost nothing by then, they had not at the time of the census.
  BatchStream TakeCensus(es::Census& census) {
    for (;; settled_ = {}) {
      const Future<es::HttpReply> asked =
          split_.Send(split_.requests.TakeCensus(pit_->id(), settled_.below, shard_->block_width()));
      const es::HttpReply reply = co_await asked;
      if (reply.status / 100 == 4) caches_.Drop(key_, *shard_);  // it may have grown past the server's buckets
      const es::Json parsed = split_.client.Parse(reply);
      pit_->UpdateId(parsed.value("pit_id", ""));
      census = es::ReadCensus(parsed);
      if (settled_.below == 0) co_return;
      if (census.blocks.empty()) continue;  // and so does not show the term
      const Future<es::HttpReply> counting = split_.Send(split_.requests.CountBelow(pit_->id(), settled_.below));
      const es::HttpReply counted = co_await counting;
      if (es::TotalHits(split_.client.Parse(counted)) != settled_.census.documents()) continue;
      census.blocks.insert(census.blocks.begin(), settled_.census.blocks.begin(), settled_.census.blocks.end());
      co_return;
    }
  }

  // A user's grants may change which documents are seen, in a way that no count shows.
  void AskForCheckpoint() {
    if (scan_.connection.has_credentials() || index_.target != index_.name || !shard_->ClaimCheckpoint()) return;
    const es::Client client = split_.client.Uncharged();
    client.Send(split_.requests.Statistics()).Then([client, weak = std::weak_ptr(shard_)](const es::HttpReply& reply) {
      try {
        const std::optional<es::Checkpoint> checkpoint = es::ReadCheckpoint(client.Parse(reply));
        if (const std::shared_ptr<ShardCache> shard = weak.lock(); shard && checkpoint) shard->Expect(*checkpoint);
      } catch (const std::exception&) {  // each census is then of the whole shard
      }
    });
  }

  void FillSlots(const es::Census& census) {
    newest_ = census.newest;
    numbers_.clear();
    for (const size_t column : columns_)
      numbers_.push_back(shard_->NumberOf(scan_.columns[column], index_.fields[column], scan_.time_zone));
    slots_.clear();
    for (const es::Block& block : census.blocks) slots_.push_back({block, shard_->Find(block, numbers_)});
  }

  // How many of the slots to take so that one fetch can fill them.
  size_t NextFetchEnd(std::span<const Slot> slots) const {
    const int64_t max_documents = index_.page_rows * static_cast<int64_t>(2 * kMaxBlocksPerFetch);
    size_t end = 0;
    size_t blocks = 0;
    for (int64_t documents = 0; end < slots.size() && blocks < kMaxBlocksPerFetch && documents < max_documents; ++end) {
      blocks += slots[end].is_whole() ? 0 : 1;
      documents += slots[end].is_whole() ? 0 : slots[end].block.documents;
    }
    return end;
  }

  // Fills the slots that it can. Those that it leaves have changed, or have a value that does not fit.
  BatchStream Fetch(std::vector<Slot*> slots) {
    bool wants_all = false;
    while (true) {
      for (Slot* slot : slots) slot->columns = shard_->Find(slot->block, numbers_);
      std::erase_if(slots,
                    [&](const Slot* slot) { return slot->is_whole() || shard_->IsUnreadable(slot->block, numbers_); });
      if (slots.empty()) co_return;
      const std::vector<size_t> lacking = Lacking(slots, wants_all);
      const auto own = std::make_shared<BlockFetch>(split_, shard_, pit_, RequestFor(slots, lacking));
      const std::shared_ptr<BlockFetch> current = shard_->CurrentFetchOr(own);
      const BatchStream::Until is_done = [&current](const Waker& waker) { return current->Advance(waker); };
      co_await is_done;
      if (current != own) continue;
      // Rows that tie are in no set order, so their columns must come from one fetch.
      wants_all = own->result().has_ties && lacking.size() < columns_.size();
      if (wants_all) continue;
      Take(own->result(), lacking, slots);
      co_return;
    }
  }

  // Positions in columns_.
  std::vector<size_t> Lacking(const std::vector<Slot*>& slots, bool wants_all) const {
    std::vector<size_t> lacking;
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (wants_all || std::ranges::any_of(slots, [&](const Slot* slot) { return !slot->columns[i]; }))
        lacking.push_back(i);
    }
    return lacking;
  }

  BlockFetch::Request RequestFor(const std::vector<Slot*>& slots, const std::vector<size_t>& lacking) const {
    BlockFetch::Request request{{}, newest_};
    for (const Slot* slot : slots) request.blocks.push_back(slot->block);
    for (const size_t i : lacking) {
      request.columns.push_back(columns_[i]);
      request.numbers.push_back(numbers_[i]);
    }
    if (pit_->id().empty()) request.head = shard_->FindHead(request.blocks[0].begin, request.numbers);
    return request;
  }

  void Take(const BlockFetch::Result& result, const std::vector<size_t>& lacking, const std::vector<Slot*>& slots) {
    for (const auto& [counter, amount] : result.counters) Count(counter, amount);
    Count("cache_fetches", std::ssize(result.blocks));
    fetched_ += pit_->id().empty() ? std::ssize(result.blocks) : 0;
    const bool is_unreadable = result.failure && IsAboutValue(*result.failure);
    if (result.failure && !is_unreadable && !pit_->id().empty()) throw Error(*result.failure);
    for (Slot* slot : slots) {
      if (is_unreadable) shard_->MarkUnreadable(slot->block, numbers_);
      const auto found = result.blocks.find(slot->block);
      for (size_t i = 0; found != result.blocks.end() && i < lacking.size(); ++i)
        slot->columns[lacking[i]] = found->second[i];
    }
  }

  // Returns the blocks that are not whole.
  std::vector<es::Block> Offer(std::span<Slot> slots) const {
    std::vector<es::Block> unread;
    for (Slot& slot : slots) {
      if (!slot.is_whole()) {
        unread.push_back(slot.block);
        continue;
      }
      const auto held = std::make_shared<BlockColumns>(scan_.columns.size());
      for (size_t i = 0; i < columns_.size(); ++i) (*held)[columns_[i]] = std::exchange(slot.columns[i], std::nullopt);
      const auto documents = static_cast<size_t>(slot.block.documents);
      for (size_t begin = 0; begin < documents; begin += kBatchRows) {
        offer_([&scan = scan_, &index = index_, tests = tests_, held, documents, begin] {
          return Output(scan, index, *tests, *held, documents, begin);
        });
      }
    }
    return unread;
  }

  static Batch Output(const es::Scan& scan, const es::IndexScan& index, const ExprList& tests, const BlockColumns& held,
                      size_t documents, size_t begin) {
    CompactRows rows(scan.columns.size(), documents, [&](size_t column) {
      const std::optional<CompactColumn>& compact = held[column];
      return compact ? *compact : CompactColumn(UniformColumn(scan, index, column, documents));
    });
    rows.KeepBetween(begin, std::min(begin + kBatchRows, documents));
    for (const ExprPtr& test : tests) rows.Filter(*test);
    Batch batch{{}, rows.size()};
    for (size_t i = 0; batch.rows > 0 && i < scan.outputs.size(); ++i)
      batch.columns.push_back(rows.Get(scan.outputs[i]->column));
    return batch;
  }

  const SplitReader& split_;
  const es::Scan& scan_;
  const es::IndexScan& index_;
  ShardCaches& caches_;
  const ShardCaches::Key key_;
  const std::function<void(BlockJob)> offer_;
  const std::shared_ptr<const ExprList> tests_ = std::make_shared<const ExprList>(GroupCheapTests(scan_.conjuncts));
  std::vector<size_t> columns_;  // those of the scan that differ from document to document

  std::shared_ptr<ServerContext> pit_ = std::make_shared<ServerContext>();
  std::shared_ptr<ShardCache> shard_;
  ShardCache::Settled settled_;
  std::vector<size_t> numbers_;  // of columns_, in shard_
  std::vector<Slot> slots_;
  int64_t newest_ = -1;
  int64_t fetched_ = 0;  // blocks, before the last census
};

}  // namespace

BatchStream ReadCached(const SplitReader& split, Product point_in_time, ShardCaches& caches,
                       std::function<void(BlockJob)> offer) {
  CachedRead read(split, caches, std::move(offer));
  BatchStream stream = read.Run(point_in_time);
  for (std::optional<Batch> batch = co_await stream; batch; batch = co_await stream) co_yield std::move(*batch);
}

}  // namespace trawl::be
