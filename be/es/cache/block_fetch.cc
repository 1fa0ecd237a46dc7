#include "be/es/cache/block_fetch.h"

#include <algorithm>

#include "core/exec/group_table.h"

namespace trawl::be {
namespace {

// A copy that keeps no other rows alive.
CompactColumn CopyOf(const Column& some) {
  if (some.type().physical() == Physical::kString) {
    GroupTable distinct(std::array{some.type()});
    Selection positions = distinct.FindOrAdd({{some}, some.size()});
    if (distinct.size() * 2 <= some.size())
      return CompactColumn::Pack(distinct.TakeKeys().columns[0].WithPositions(Share(std::move(positions))));
  }
  ColumnBuilder copy(some.type());
  copy.AppendColumn(some);
  return CompactColumn::Pack(copy.Finish());
}

Column Concatenated(const Column& first, const Column& second) {
  ColumnBuilder both(first.type());
  both.AppendColumn(first);
  both.AppendColumn(second);
  return both.Finish();
}

}  // namespace

BlockFetch::BlockFetch(const SplitReader& split, std::shared_ptr<ShardCache> shard, std::shared_ptr<ServerContext> pit,
                       Request request)
    : shard_(std::move(shard)),
      pit_(std::move(pit)),
      request_(std::move(request)),
      job_(split.query.id(), split.query.memory()->limit()),
      read_(split, request_.blocks, shard_->block_width(),
            {request_.head ? request_.head->newest + 1 : 0, request_.newest + 1}, job_, &request_.columns) {}

bool BlockFetch::Advance(const Waker& waker) {
  const std::lock_guard lock(mutex_);
  if (is_done_) return true;
  const MemoryScope scope(job_.memory());
  waiters_->Add(waker);
  try {
    Batch none;
    if (stream_.Next(none, [waiters = waiters_] { waiters->WakeAll(); }) == Poll::kBlocked) return false;
  } catch (const std::exception& exception) {
    result_.failure = Error::From(exception);
  }
  result_.counters = job_.profile().Snapshot()[read_.reader().node];
  is_done_ = true;
  waiters_->WakeAll();
  return true;
}

BatchStream BlockFetch::Run() {
  const SplitReader& reader = read_.reader();
  bool is_packed = reader.read.index().may_be_packed && reader.read.Allows(es::ReadPath::kPacked);
  while (true) {
    BatchBuilder rows(TypesOf(reader.read.scan().outputs));
    try {
      BatchStream pages = ReadPages(reader, is_packed ? es::ReadPath::kPacked : es::ReadPath::kSource, pit_);
      for (std::optional<Batch> batch = co_await pages; batch; batch = co_await pages) {
        if (batch->rows > 0) rows.Append(*batch);
      }
      Keep(rows.Finish());
      co_return;
    } catch (const Error& error) {
      const bool may_be_script = error.code() == ErrorCode::kSourceRefused || error.code() == ErrorCode::kSourceFailed;
      if (!std::exchange(is_packed, false) || !may_be_script) throw;
    }
  }
}

void BlockFetch::Keep(const Batch& rows) {
  const ColumnView<int64_t> numbers = rows.columns.back().view<int64_t>();
  const auto number_of = [&](RowIndex row) { return numbers[row]; };
  Selection order = AllRows(rows.rows);
  if (!std::ranges::is_sorted(order, {}, number_of)) std::ranges::stable_sort(order, {}, number_of);
  const MemoryScope uncharged(nullptr);
  for (const es::Block& expected : request_.blocks) {
    Selection own;
    own.append({std::ranges::lower_bound(order, expected.begin, {}, number_of),
                std::ranges::lower_bound(order, expected.begin + shard_->block_width(), {}, number_of)});
    const ShardCache::Head* head =
        request_.head && request_.head->block.begin == expected.begin ? &*request_.head : nullptr;
    es::Block found = head != nullptr ? head->block : es::Block{expected.begin};
    found.documents += std::ssize(own);
    for (const RowIndex row : own) found.offset_sum += numbers[row] - expected.begin;
    if (found != expected) continue;
    const bool has_ties = std::ranges::adjacent_find(own, {}, number_of) != own.end();
    const SelectionPtr shared = Share(std::move(own));
    BlockColumns& columns = result_.blocks[expected];
    for (size_t i = 0; i < request_.columns.size(); ++i) {
      const Column fetched = rows.columns[i].Take(shared);
      columns.emplace_back(
          CopyOf(head != nullptr ? Concatenated(head->columns[i].value().Unpack(), fetched) : fetched));
    }
    shard_->Put(expected, request_.numbers, columns, has_ties);
    result_.has_ties |= has_ties;
  }
}

}  // namespace trawl::be
