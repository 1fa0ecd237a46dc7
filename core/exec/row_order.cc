#include "core/exec/row_order.h"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>
#include <bit>

namespace trawl {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

uint64_t Prefix(uint8_t value) { return value + 1; }
uint64_t Prefix(int64_t value) { return static_cast<uint64_t>(value) ^ kSignBit; }
uint64_t Prefix(Int128 value) { return Prefix(static_cast<int64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX))); }

uint64_t Prefix(double value) {
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

uint64_t Prefix(const StringRef& value) {
  uint64_t bytes = 0;  // an inline string is padded with zeros, and any other is longer than this
  std::memcpy(&bytes, value.view().data(), sizeof(bytes));
  return __builtin_bswap64(bytes);
}

// A value is a series of words, which sort as it does. Each has a `Word`, and whether `HasMoreWords` than that.
template <typename T>
uint64_t Word(const T& value, size_t) {
  return Prefix(value);
}
uint64_t Word(Int128 value, size_t number) {
  return number == 0 ? Prefix(static_cast<int64_t>(value >> 64)) : static_cast<uint64_t>(value);
}

// Seven bytes, and how many are left, up to eight.
constexpr size_t kBytesPerWord = 7;
uint64_t Word(const StringRef& value, size_t number) {
  const std::string_view rest = value.view().substr(number * kBytesPerWord);
  uint64_t bytes = 0;
  std::memcpy(&bytes, rest.data(), rest.size() > kBytesPerWord ? sizeof(bytes) : rest.size());
  return (__builtin_bswap64(bytes) & ~uint64_t{0xFF}) | std::min(rest.size(), kBytesPerWord + 1);
}

template <typename T>
bool HasMoreWords(const T&, size_t number) {
  return std::is_same_v<T, Int128> && number == 0;
}
bool HasMoreWords(const StringRef& value, size_t number) { return value.size() > (number + 1) * kBytesPerWord; }

// Sorts by one word at a time, and goes on to the next only among the rows that tie.
class WordSorter {
 public:
  WordSorter(const Batch& batch, const std::vector<SortKey>& keys, const Selection& rows)
      : batch_(batch), keys_(keys), entries_(rows.size()) {
    for (size_t i = 0; i < rows.size(); ++i) entries_[i].row = rows[i];
    Push(entries_, 0);
  }

  // Returns false if there was nothing left to do.
  bool Step() {
    if (pending_.empty()) return false;
    const Run run = pending_.back();
    pending_.pop_back();
    WithPhysical(batch_.columns[keys_[run.key].column].type(), [&]<typename T> { SortRun<T>(run); });
    return true;
  }

  RowIndex RowAt(size_t place) const { return entries_[place].row; }

 private:
  struct Entry {
    uint64_t word;
    RowIndex row;

    bool operator<(const Entry& other) const { return word < other.word; }
  };
  struct Run {
    std::span<Entry> entries;
    size_t key;
    size_t word;
  };

  void Push(std::span<Entry> entries, size_t key, size_t word = 0) {
    if (entries.size() > 1 && key < keys_.size()) pending_.push_back({entries, key, word});
  }

  template <typename T>
  void SortRun(Run run) {
    const SortKey& key = keys_[run.key];
    const ColumnView<T> view = batch_.columns[key.column].view<T>();
    if (run.word == 0 && view.nulls != nullptr) {
      const auto middle = std::partition(run.entries.begin(), run.entries.end(), [&](const Entry& entry) {
        return view.is_null(entry.row) == key.nulls_first;
      });
      const std::array<std::span<Entry>, 2> parts = {{{run.entries.begin(), middle}, {middle, run.entries.end()}}};
      Push(parts[key.nulls_first ? 0 : 1], run.key + 1);
      run.entries = parts[key.nulls_first ? 1 : 0];
    }
    const std::span<Entry> entries = run.entries;
    const uint64_t flip = key.descending ? UINT64_MAX : 0;
    for (Entry& entry : entries) entry.word = Word(view[entry.row], run.word) ^ flip;
    if (!std::is_sorted(entries.begin(), entries.end())) {
      boost::sort::spreadsort::integer_sort(entries.begin(), entries.end(),
                                            [](const Entry& entry, unsigned bits) { return entry.word >> bits; });
    }
    for (size_t begin = 0, end = 1; end <= entries.size(); ++end) {
      if (end < entries.size() && entries[end].word == entries[begin].word) continue;
      const std::span<Entry> tied = entries.subspan(begin, end - begin);
      if (tied.size() > 1 && HasMoreWords(view[tied[0].row], run.word)) {
        Push(tied, run.key, run.word + 1);
      } else {
        Push(tied, run.key + 1);
      }
      begin = end;
    }
  }

  const Batch& batch_;
  const std::vector<SortKey>& keys_;
  Buffer<Entry> entries_;
  std::vector<Run> pending_;
};

}  // namespace

std::vector<SortKey> AscendingKeys(size_t first_columns) {
  std::vector<SortKey> keys(first_columns);
  for (size_t i = 0; i < first_columns; ++i) keys[i].column = i;
  return keys;
}

Buffer<uint64_t> RowOrder::Prefixes(const Batch& batch) const {
  const SortKey& key = keys_[0];
  const uint64_t flip = key.descending ? UINT64_MAX : 0;
  const uint64_t of_null = key.nulls_first ? 0 : UINT64_MAX;
  Buffer<uint64_t> prefixes(batch.rows);
  WithPhysical(batch.columns[key.column].type(), [&]<typename T> {
    const ColumnView<T> view = batch.columns[key.column].view<T>();
    for (size_t row = 0; row < batch.rows; ++row)
      prefixes[row] = view.is_null(row) ? of_null : Prefix(view[row]) ^ flip;
  });
  return prefixes;
}

void RowOrder::Sort(const Batch& batch, Selection& rows, const std::function<void()>& between_steps) const {
  WordSorter sorter(batch, keys_, rows);
  while (sorter.Step()) between_steps();
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = sorter.RowAt(i);
}

Buffer<uint8_t> RowOrder::Changes(const Batch& batch) const {
  Buffer<uint8_t> changes(batch.rows, 0);
  for (const SortKey& key : keys_) {
    WithPhysical(batch.columns[key.column].type(), [&]<typename T> {
      const ColumnView<T> view = batch.columns[key.column].view<T>();
      for (size_t row = 1; row < batch.rows; ++row)
        changes[row] |= view[row] != view[row - 1] || view.is_null(row) != view.is_null(row - 1);
    });
  }
  return changes;
}

bool RowOrder::Precedes(const Batch& a, size_t a_row, const Batch& b, size_t b_row) const {
  for (const SortKey& key : keys_) {
    const int order = WithPhysical(a.columns[key.column].type(), [&]<typename T> {
      const ColumnView<T> x = a.columns[key.column].view<T>();
      const ColumnView<T> y = b.columns[key.column].view<T>();
      if (x.is_null(a_row) != y.is_null(b_row)) return x.is_null(a_row) == key.nulls_first ? -1 : 1;
      const auto sign = x[a_row] <=> y[b_row];
      return std::is_eq(sign) ? 0 : std::is_lt(sign) != key.descending ? -1 : 1;
    });
    if (order != 0) return order < 0;
  }
  return false;
}

}  // namespace trawl
