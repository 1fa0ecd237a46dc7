#include "core/exec/group_table.h"

#include <algorithm>
#include <bit>

#include "core/column/hash.h"

namespace trawl {
namespace {

constexpr size_t kPrefetchDistance = 16;

// The widest range for which an array of groups is better than slots. The first rows of a large input are sparse in it.
uint64_t MaxWidth(size_t groups) { return std::max<uint64_t>(std::min<uint64_t>(groups * 256, 1 << 20), groups * 32); }

}  // namespace

bool GroupTable::TryToPlaceByValue(const Batch& batch, IntegerRange range) {
  range_ = range_.With(range);
  const size_t groups = size() + batch.rows;
  if (groups * 2 <= slots_.size() || range_.empty()) return !by_value_.empty();
  const size_t places = std::max<size_t>(by_value_.size(), 1) - 1;
  if (PlaceOf(range_.least) < places && range_.width() < places - PlaceOf(range_.least)) return true;
  const bool is_growing = !by_value_.empty();
  by_value_ = {};
  if (range_.width() > MaxWidth(groups)) return false;

  slots_ = {};
  const uint64_t margin = range_.width() / (is_growing ? 2 : 16);
  first_value_ = static_cast<uint64_t>(range_.least) - margin / 4;
  by_value_.resize(range_.width() + margin + margin / 4 + 2, kNoGroup);
  const ColumnView<int64_t> held = keys_.columns()[0].view<int64_t>();
  for (RowIndex group = 0; group < size(); ++group)
    by_value_[held.is_null(group) ? by_value_.size() - 1 : PlaceOf(held[group])] = group;
  return true;
}

Selection GroupTable::FindOrAddByValue(const Batch& batch) {
  const ColumnView<int64_t> view = batch.columns[0].view<int64_t>();
  Selection groups(batch.rows);
  Selection fresh(batch.rows);
  RowIndex next_group = size();
  const RowIndex first_fresh = next_group;
  const auto assign = [&, by_value = by_value_.data(), groups = groups.data(), fresh = fresh.data()](size_t row,
                                                                                                     size_t place) {
    const RowIndex known = by_value[place];
    fresh[next_group - first_fresh] = row;
    groups[row] = by_value[place] = std::min(known, next_group);
    next_group += known == kNoGroup ? 1 : 0;
  };
  if (view.nulls == nullptr) {
    view.ForEachPresent(batch.rows,
                        [&, first = first_value_](size_t row, uint64_t value) { assign(row, value - first); });
  } else {
    for (size_t row = 0; row < batch.rows; ++row)
      assign(row, view.is_null(row) ? by_value_.size() - 1 : PlaceOf(view[row]));
  }
  fresh.resize(next_group - first_fresh);
  if (!fresh.empty()) keys_.AppendRows(batch, fresh);
  return groups;
}

void GroupTable::Insert(const Slot& slot) {
  const size_t mask = slots_.size() - 1;
  size_t at = slot.hash & mask;
  while (slots_[at].group != kNoGroup) at = (at + 1) & mask;
  slots_[at] = slot;
}

void GroupTable::Reserve(size_t groups) {
  if (groups * 2 <= slots_.size()) return;
  const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(std::bit_ceil(groups * 2), {0, kNoGroup}));
  for (const Slot& slot : old) {
    if (slot.group != kNoGroup) Insert(slot);
  }
  // Those that were placed by value.
  for (RowIndex group = 0; old.empty() && group < size(); ++group) {
    const ColumnView<int64_t> held = keys_.columns()[0].view<int64_t>();
    Insert({held.is_null(group) ? kNullHash : HashValue(held[group]), group});
  }
}

// A lone key of up to 8 bytes is hashed one-to-one, and so is never compared.
bool GroupTable::HashIsKey(const Batch& batch) const {
  const ColumnBuilder& key = keys_.columns()[0];
  const Physical physical = key.type().physical();
  return keys_.columns().size() == 1 && physical != Physical::kString && physical != Physical::kInt128 &&
         !key.has_nulls() && !batch.columns[0].may_have_nulls();
}

Selection GroupTable::RowsUnlikeTheirGroup(const Batch& batch, const Selection& rows, const Selection& groups) const {
  Buffer<uint8_t> differs(rows.size(), 0);
  for (size_t key = 0; key < keys_.columns().size(); ++key) {
    WithPhysical(batch.columns[key].type(), [&]<typename T> {
      const ColumnView<T> given = batch.columns[key].view<T>();
      const ColumnView<T> held = keys_.columns()[key].view<T>();
      for (size_t i = 0; i < rows.size(); ++i) {
        const RowIndex row = rows[i];
        differs[i] |= given[row] != held[groups[row]] || given.is_null(row) != held.is_null(groups[row]);
      }
    });
  }
  Selection unlike = RowsWhereSet(differs);
  for (RowIndex& place : unlike) place = rows[place];
  return unlike;
}

// Each round finds slots by hash alone, and then checks the keys a column at a time. A row whose hash only collided
// goes on from the next slot in another round.
template <typename OnEmptySlot, typename AfterRound>
Selection GroupTable::Probe(const Batch& batch, OnEmptySlot on_empty_slot, AfterRound after_round) const {
  const Buffer<uint64_t> hashes = HashRows(batch, keys_.columns().size());
  const size_t mask = slots_.size() - 1;
  Selection groups(batch.rows);
  Buffer<uint64_t> next_slot;
  next_slot.append(hashes);
  for (Selection pending = AllRows(batch.rows); !pending.empty();) {
    size_t matched = 0;
    for (size_t i = 0; i < pending.size(); ++i) {
      if (i + kPrefetchDistance < pending.size())
        __builtin_prefetch(&slots_[hashes[pending[i + kPrefetchDistance]] & mask]);
      const RowIndex row = pending[i];
      const size_t at = SlotOf(hashes[row], next_slot[row]);
      if (slots_[at].group == kNoGroup) {
        on_empty_slot(at, hashes[row], row);
      } else {
        pending[matched++] = row;
      }
      groups[row] = slots_[at].group;
      next_slot[row] = at + 1;
    }
    after_round();
    if (HashIsKey(batch)) break;
    pending.resize(matched);
    pending = RowsUnlikeTheirGroup(batch, pending, groups);
  }
  return groups;
}

Selection GroupTable::FindOrAddByHash(const Batch& batch) {
  Reserve(size() + batch.rows);
  Selection fresh;
  const auto claim = [&](size_t at, uint64_t hash, RowIndex row) {
    slots_[at] = {hash, static_cast<RowIndex>(size() + fresh.size())};
    fresh.push_back(row);
  };
  return Probe(batch, claim, [&] {
    if (!fresh.empty()) keys_.AppendRows(batch, fresh);
    fresh.clear();
  });
}

Selection GroupTable::FindOrAdd(const Batch& batch) {
  const size_t key_count = keys_.columns().size();
  if (key_count == 1 && batch.columns[0].type().physical() == Physical::kInt64) {
    const IntegerRange range = IntegerRange::Of(batch.columns[0]);
    if (batch.rows > 1 && range.width() == 0 && !batch.columns[0].may_have_nulls())
      return {batch.rows, FindOrAdd(batch.Columns(0, 1).Slice(0, 1))[0]};
    if (TryToPlaceByValue(batch, range)) return FindOrAddByValue(batch);
  }
  size_t combinations = 1;
  for (size_t key = 0; key < key_count && combinations <= batch.rows; ++key)
    combinations *= batch.columns[key].value_count();
  if (combinations * 2 > batch.rows || batch.rows == 0) return FindOrAddByHash(batch);

  // The keys are small dictionaries, so only one row is looked up for each combination of their positions.
  Selection codes(batch.rows, 0);
  for (const Column& key : std::span(batch.columns).first(key_count)) {
    if (!key.positions()) continue;
    const auto radix = static_cast<RowIndex>(key.value_count());
    const RowIndex* positions = key.positions()->data();
    for (size_t row = 0; row < batch.rows; ++row) codes[row] = codes[row] * radix + positions[row];
  }
  Selection row_of_code(combinations, kNoGroup);
  for (RowIndex row = 0; row < batch.rows; ++row) row_of_code[codes[row]] = row;
  Selection examples;
  for (const RowIndex row : row_of_code) {
    if (row != kNoGroup) examples.push_back(row);
  }
  const SelectionPtr shared = Share(std::move(examples));
  const Selection groups = FindOrAddByHash(batch.Columns(0, key_count).Take(shared));
  Selection group_of_code(combinations);
  for (size_t i = 0; i < groups.size(); ++i) group_of_code[codes[(*shared)[i]]] = groups[i];
  for (RowIndex& code : codes) code = group_of_code[code];
  return codes;
}

Selection GroupTable::Find(const Batch& batch) const {
  if (by_value_.empty())
    return Probe(
        batch, [](size_t, uint64_t, RowIndex) {}, [] {});
  const size_t last = by_value_.size() - 1;
  Selection groups(batch.rows, by_value_[last]);
  batch.columns[0].view<int64_t>().ForEachPresent(batch.rows, [&](size_t row, int64_t value) {
    groups[row] = PlaceOf(value) < last ? by_value_[PlaceOf(value)] : kNoGroup;
  });
  return groups;
}

Batch GroupTable::TakeKeys() {
  slots_ = {};
  by_value_ = {};
  range_ = {};
  return keys_.Finish();
}

}  // namespace trawl
