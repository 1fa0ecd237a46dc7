#include "core/exec/group_table.h"

#include <bit>
#include <utility>

#include "core/column/hash.h"

namespace trawl {
namespace {

constexpr size_t kPrefetchDistance = 16;

}  // namespace

void GroupTable::Reserve(size_t groups) {
  if (groups * 2 <= slots_.size()) return;
  const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(std::bit_ceil(groups * 2), {0, kNoGroup}));
  const size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.group == kNoGroup) continue;
    size_t at = slot.hash & mask;
    while (slots_[at].group != kNoGroup) at = (at + 1) & mask;
    slots_[at] = slot;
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
  Selection unlike;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (differs[i] != 0) unlike.push_back(rows[i]);
  }
  return unlike;
}

// Each round finds slots by hash alone, and then checks the keys a column at a time. A row whose hash only collided
// goes on from the next slot in another round.
Selection GroupTable::FindOrAdd(const Batch& batch, std::span<const uint64_t> hashes) {
  Reserve(size() + batch.rows);
  const size_t mask = slots_.size() - 1;
  Selection groups(batch.rows);
  Buffer<uint64_t> next_slot;
  next_slot.append(hashes);
  Selection pending = AllRows(batch.rows);
  while (!pending.empty()) {
    Selection fresh;
    size_t matched = 0;
    for (size_t i = 0; i < pending.size(); ++i) {
      if (i + kPrefetchDistance < pending.size())
        __builtin_prefetch(&slots_[hashes[pending[i + kPrefetchDistance]] & mask]);
      const RowIndex row = pending[i];
      const size_t at = SlotOf(hashes[row], next_slot[row]);
      if (slots_[at].group == kNoGroup) {
        slots_[at] = {hashes[row], static_cast<RowIndex>(size() + fresh.size())};
        fresh.push_back(row);
      } else {
        pending[matched++] = row;
      }
      groups[row] = slots_[at].group;
      next_slot[row] = at + 1;
    }
    if (!fresh.empty()) keys_.AppendRows(batch, fresh);
    if (HashIsKey(batch)) break;
    pending.resize(matched);
    pending = RowsUnlikeTheirGroup(batch, pending, groups);
  }
  return groups;
}

Selection GroupTable::FindOrAdd(const Batch& batch) {
  const size_t key_count = keys_.columns().size();
  size_t combinations = 1;
  for (size_t key = 0; key < key_count && combinations <= batch.rows; ++key)
    combinations *= batch.columns[key].value_count();
  if (combinations * 2 > batch.rows) return FindOrAdd(batch, HashRows(batch, key_count));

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
  const Batch distinct = batch.Columns(0, key_count).Take(shared);
  const Selection groups = FindOrAdd(distinct, HashRows(distinct, key_count));
  Selection group_of_code(combinations);
  for (size_t i = 0; i < groups.size(); ++i) group_of_code[codes[(*shared)[i]]] = groups[i];
  for (RowIndex& code : codes) code = group_of_code[code];
  return codes;
}

Selection GroupTable::Find(const Batch& batch) const {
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
      groups[row] = slots_[at].group;
      next_slot[row] = at + 1;
      pending[matched] = row;
      matched += groups[row] != kNoGroup ? 1 : 0;
    }
    if (HashIsKey(batch)) break;
    pending.resize(matched);
    pending = RowsUnlikeTheirGroup(batch, pending, groups);
  }
  return groups;
}

Batch GroupTable::TakeKeys() {
  slots_ = {};
  return keys_.Finish();
}

}  // namespace trawl
