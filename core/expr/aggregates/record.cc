#include "core/expr/aggregates/record.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "core/base/bytes.h"

namespace trawl {
namespace {

template <typename Unsigned>
void AppendHighBytesFirst(Unsigned bits, std::string& out) {
  auto bytes = std::bit_cast<std::array<char, sizeof(bits)>>(bits);
  std::ranges::reverse(bytes);
  out.append(bytes.data(), bytes.size());
}

void AppendOrdered(uint8_t value, std::string& out) { out += static_cast<char>(value); }
void AppendOrdered(int64_t value, std::string& out) { AppendHighBytesFirst(value ^ uint64_t{1} << 63, out); }
void AppendOrdered(Int128 value, std::string& out) { AppendHighBytesFirst(value ^ UInt128{1} << 127, out); }

void AppendOrdered(double value, std::string& out) {
  const auto bits = std::bit_cast<int64_t>(value + 0.0);
  AppendOrdered(bits < 0 ? bits ^ INT64_MAX : bits, out);
}

// Two zeros end it, so that no key begins with another.
void AppendOrdered(const StringRef& value, std::string& out) {
  for (const char byte : value.view()) {
    out += byte;
    if (byte == 0) out += '\1';
  }
  out.append(2, '\0');
}

void AppendKey(const RecordKey& key, size_t row, std::string& out) {
  const bool is_null = key.column->IsNull(row);
  out += is_null == key.nulls_first ? '\0' : '\1';
  const size_t begin = out.size();
  if (!is_null) WithPhysical(key.column->type(), [&]<typename T> { AppendOrdered(key.column->view<T>()[row], out); });
  for (size_t i = begin; key.descending && i < out.size(); ++i) out[i] = static_cast<char>(~out[i]);
}

}  // namespace

Column MakeRecords(const Column& values, std::span<const RecordKey> keys) {
  ColumnBuilder records(kString);
  std::string record;
  WithPhysical(values.type(), [&]<typename T> {
    const ColumnView<T> view = values.view<T>();
    for (size_t row = 0; row < values.size(); ++row) {
      record.clear();
      for (const RecordKey& key : keys) AppendKey(key, row, record);
      const size_t key_bytes = record.size();
      record += view.is_null(row) ? '\0' : '\1';
      if constexpr (std::is_same_v<T, StringRef>) {
        record += view[row].view();
      } else {
        AppendBytesOf(view[row], record);
      }
      AppendBytesOf(std::array{static_cast<uint32_t>(key_bytes), static_cast<uint32_t>(record.size() - key_bytes)},
                    record);
      records.AppendString(record);
    }
  });
  return records.Finish();
}

void Record::AppendValueTo(ColumnBuilder& column) const {
  if (value[0] == 0) return column.AppendNull();
  WithPhysical(column.type(), [&]<typename T> {
    if constexpr (std::is_same_v<T, StringRef>) {
      column.AppendString(text());
    } else {
      column.Append(ByteReader(text(), "record").Read<T>());
    }
  });
}

std::vector<Record> SortedRecords(std::string_view list, bool distinct) {
  using Sizes = std::array<uint32_t, 2>;
  const auto take_last = [&](size_t bytes) {
    const std::string_view last = list.substr(list.size() - bytes);
    list.remove_suffix(bytes);
    return last;
  };
  std::vector<Record> records;
  while (!list.empty()) {
    const auto [key_bytes, value_bytes] = ByteReader(take_last(sizeof(Sizes)), "record").Read<Sizes>();
    const std::string_view value = take_last(value_bytes);
    records.push_back({take_last(key_bytes), value});
  }
  std::ranges::reverse(records);
  if (!std::ranges::is_sorted(records, {}, &Record::keys)) std::ranges::stable_sort(records, {}, &Record::keys);
  std::unordered_set<std::string_view> seen;
  if (distinct) std::erase_if(records, [&](const Record& record) { return !seen.insert(record.value).second; });
  return records;
}

}  // namespace trawl
