#include "core/exec/merge.h"

#include <algorithm>
#include <utility>

namespace trawl {
namespace {

class Union final : public Source {
 public:
  explicit Union(Sources inputs) : inputs_(std::move(inputs)) {}

  Poll Next(Batch& batch, const Waker& waker) override {
    for (size_t untried = inputs_.size(); untried > 0; --untried) {
      turn_ %= inputs_.size();
      const Poll poll = inputs_[turn_]->Next(batch, waker);
      if (poll == Poll::kDone) {
        inputs_.erase(inputs_.begin() + static_cast<ptrdiff_t>(turn_));
        continue;
      }
      ++turn_;
      if (poll == Poll::kReady) return poll;
    }
    return inputs_.empty() ? Poll::kDone : Poll::kBlocked;
  }

 private:
  Sources inputs_;
  size_t turn_ = 0;
};

class SortedMerge final : public Source {
 public:
  SortedMerge(Sources inputs, std::vector<Type> types, std::vector<SortKey> keys)
      : types_(std::move(types)), order_(std::move(keys)) {
    for (std::unique_ptr<Source>& input : inputs) cursors_.push_back({std::move(input)});
  }

  Poll Next(Batch& batch, const Waker& waker) override {
    bool is_blocked = false;
    for (Cursor& cursor : cursors_) is_blocked |= !Refill(cursor, waker);
    if (is_blocked) return Poll::kBlocked;
    std::erase_if(cursors_, [](const Cursor& cursor) { return !cursor.input; });
    if (cursors_.empty()) return Poll::kDone;
    batch = MergeUntilOneRunsOut();
    return Poll::kReady;
  }

 private:
  struct Cursor {
    std::unique_ptr<Source> input;  // null at its end
    Batch batch;
    Buffer<uint64_t> prefixes;
    RowIndex row = 0;
    Selection taken;   // its rows that go into the next output
    Selection places;  // and where
  };

  bool Refill(Cursor& cursor, const Waker& waker) const {
    while (cursor.input && cursor.row == cursor.batch.rows) {
      Batch next;
      const Poll poll = cursor.input->Next(next, waker);
      if (poll == Poll::kBlocked) return false;
      if (poll == Poll::kDone) cursor.input.reset();
      if (next.rows == 0) continue;
      cursor.prefixes = order_.Prefixes(next);
      cursor.batch = std::move(next);
      cursor.row = 0;
    }
    return true;
  }

  Batch MergeUntilOneRunsOut() {
    const auto follows = [&](const Cursor* a, const Cursor* b) {
      const uint64_t x = a->prefixes[a->row];
      const uint64_t y = b->prefixes[b->row];
      return x != y ? x > y : order_.Precedes(b->batch, b->row, a->batch, a->row);
    };
    std::vector<Cursor*> heap;
    heap.reserve(cursors_.size());
    for (Cursor& cursor : cursors_) heap.push_back(&cursor);
    std::ranges::make_heap(heap, follows);
    RowIndex rows = 0;
    while (rows < kBatchRows) {
      std::ranges::pop_heap(heap, follows);
      Cursor& first = *heap.back();
      first.taken.push_back(first.row++);
      first.places.push_back(rows++);
      if (first.row == first.batch.rows) break;
      std::ranges::push_heap(heap, follows);
    }
    std::vector<ColumnBuilder> columns(types_.begin(), types_.end());
    for (ColumnBuilder& column : columns) column.GrowTo(rows);
    for (Cursor& cursor : cursors_) {
      const Batch part = cursor.batch.Take(Share(std::exchange(cursor.taken, {})));
      for (size_t i = 0; i < columns.size(); ++i) columns[i].Scatter(part.columns[i], cursor.places);
      cursor.places.clear();
    }
    Batch merged{{}, rows};
    for (ColumnBuilder& column : columns) merged.columns.push_back(column.Finish());
    return merged;
  }

  const std::vector<Type> types_;
  const RowOrder order_;
  std::vector<Cursor> cursors_;
};

}  // namespace

std::unique_ptr<Source> MakeUnion(Sources inputs) { return std::make_unique<Union>(std::move(inputs)); }

std::unique_ptr<Source> MakeSortedMerge(Sources inputs, std::vector<Type> types, std::vector<SortKey> keys) {
  return std::make_unique<SortedMerge>(std::move(inputs), std::move(types), std::move(keys));
}

}  // namespace trawl
