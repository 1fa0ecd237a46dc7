#include "core/column/wire.h"

#include <algorithm>
#include <cstring>

#include "core/base/bytes.h"
#include "core/column/integer_set.h"

namespace trawl {
namespace {

constexpr uint8_t kConstant = 1;
constexpr uint8_t kHasNulls = 2;
constexpr uint8_t kDictionary = 4;
constexpr uint8_t kNarrowed = 8;

// Calls `function.operator()<T>()` with the unsigned type of so many bytes.
template <typename Function>
void WithWidth(uint8_t bytes, Function function) {
  if (bytes == 1) return function.template operator()<uint8_t>();
  if (bytes == 2) return function.template operator()<uint16_t>();
  bytes == 4 ? function.template operator()<uint32_t>() : function.template operator()<uint64_t>();
}

template <typename Get>
void AppendEach(size_t count, std::string& out, Get get) {
  using T = decltype(get(0));
  const size_t start = out.size();
  out.resize(start + count * sizeof(T));
  char* __restrict target = out.data() + start;
  for (size_t i = 0; i < count; ++i) {
    const T value = get(i);
    std::memcpy(target + i * sizeof(T), &value, sizeof(T));
  }
}

template <typename Get>
void AppendIntegers(size_t count, std::string& out, Get get) {
  IntegerRange range;
  for (size_t i = 0; i < count; ++i) range = range.With({get(i), get(i)});
  const auto bytes =
      static_cast<uint8_t>(std::bit_ceil((static_cast<unsigned>(std::bit_width(range.width())) + 7) / 8));
  AppendBytesOf(range.least, out += static_cast<char>(bytes));
  WithWidth(bytes, [&]<typename Narrow> {
    AppendEach(count, out, [get, least = static_cast<uint64_t>(range.least)](size_t i) {
      return static_cast<Narrow>(get(i) - least);
    });
  });
}

template <typename T>
void ReadIntegers(ByteReader& reader, size_t count, T* __restrict out) {
  const auto bytes = reader.Read<uint8_t>();
  const auto least = reader.Read<uint64_t>();
  WithWidth(bytes, [&]<typename Narrow> {
    const char* __restrict source = reader.Take(count * sizeof(Narrow)).data();
    for (size_t i = 0; i < count; ++i) {
      Narrow offset;
      std::memcpy(&offset, source + i * sizeof(Narrow), sizeof(Narrow));
      out[i] = static_cast<T>(static_cast<int64_t>(least + offset));
    }
  });
}

template <typename T>
bool FitsInt64(const ColumnView<T>& view, size_t count) {
  bool fits = std::is_same_v<T, int64_t> || std::is_same_v<T, Int128>;
  if constexpr (std::is_same_v<T, Int128>) {
    for (size_t row = 0; row < count; ++row) fits &= view[row] == static_cast<int64_t>(view[row]);
  }
  return fits;
}

template <typename T, typename At>
void EncodeValues(size_t count, bool is_narrowed, std::string& out, At at) {
  if constexpr (std::is_same_v<T, StringRef>) {
    AppendIntegers(count, out, [at](size_t row) { return static_cast<int64_t>(at(row).size()); });
    for (size_t row = 0; row < count; ++row) out += at(row).view();
  } else if (is_narrowed) {
    AppendIntegers(count, out, [at](size_t row) { return static_cast<int64_t>(at(row)); });
  } else {
    AppendEach(count, out, [at](size_t row) { return at(row); });
  }
}

void EncodeColumn(const Column& column, std::string& out) {
  AppendBytesOf(column.type().Pack(), out);
  if (column.type().physical() == Physical::kString && column.positions() &&
      column.value_count() * 2 <= column.size()) {
    AppendBytesOf(static_cast<uint32_t>(column.value_count()), out += static_cast<char>(kDictionary));
    EncodeColumn(column.Values(), out);
    return AppendIntegers(column.size(), out,
                          [positions = column.positions()->data()](size_t row) { return int64_t{positions[row]}; });
  }
  const size_t count = column.is_constant() ? 1 : column.size();
  WithPhysical(column.type(), [&]<typename T> {
    const ColumnView<T> view = column.view<T>();
    const bool is_narrowed = FitsInt64(view, count);
    out += static_cast<char>((column.is_constant() ? kConstant : 0) | (column.may_have_nulls() ? kHasNulls : 0) |
                             (is_narrowed ? kNarrowed : 0));
    if (column.may_have_nulls()) AppendEach(count, out, [&](size_t row) { return view.is_null(row); });
    view.WithReader([&](auto at) { EncodeValues<T>(count, is_narrowed, out, at); });
  });
}

Column DecodeColumn(ByteReader& reader, size_t rows, bool may_be_dictionary) {
  ColumnBuilder builder(Type::Unpack(reader.Read<int32_t>()));
  const auto flags = reader.Read<uint8_t>();
  const size_t count = (flags & kConstant) != 0 ? 1 : rows;
  if (count > reader.rest().size()) reader.FailMalformed();
  if (flags == kDictionary) {
    const Column values = DecodeColumn(reader, reader.Read<uint32_t>(), false);
    Selection positions(rows);
    ReadIntegers(reader, rows, positions.data());
    if (!may_be_dictionary || values.is_constant() ||
        std::ranges::any_of(positions, [&](RowIndex at) { return at >= values.size(); }))
      reader.FailMalformed();
    return values.WithPositions(Share(std::move(positions)));
  }
  const std::string_view nulls = reader.Take((flags & kHasNulls) != 0 ? count : 0);
  WithPhysical(builder.type(), [&]<typename T> {
    T* values = builder.Extend<T>(count);
    if constexpr (std::is_same_v<T, StringRef>) {
      Selection lengths(count);
      ReadIntegers(reader, count, lengths.data());
      for (size_t row = 0; row < count; ++row) values[row] = builder.Keep(reader.Take(lengths[row]));
    } else if ((flags & kNarrowed) != 0) {
      ReadIntegers(reader, count, values);
    } else {
      std::ranges::copy(reader.Take(count * sizeof(T)), reinterpret_cast<char*>(values));
    }
  });
  for (size_t row = 0; row < nulls.size(); ++row) {
    if (nulls[row] != 0) builder.SetNull(row);
  }
  return (flags & kConstant) != 0 ? builder.Finish().Repeat(rows) : builder.Finish();
}

}  // namespace

std::string EncodeBatch(const Batch& batch) {
  std::string out;
  out.reserve(std::min(batch.rows, 4 * kBatchRows) * batch.columns.size() * sizeof(int32_t));
  AppendBytesOf(static_cast<uint32_t>(batch.rows), out);
  AppendBytesOf(static_cast<uint32_t>(batch.columns.size()), out);
  for (const Column& column : batch.columns) EncodeColumn(column, out);
  return out;
}

Batch DecodeBatch(std::string_view bytes) {
  ByteReader reader(bytes, "batch");
  Batch batch{{}, reader.Read<uint32_t>()};
  for (auto columns = reader.Read<uint32_t>(); columns > 0; --columns)
    batch.columns.push_back(DecodeColumn(reader, batch.rows, true));
  if (!reader.rest().empty()) reader.FailMalformed();
  return batch;
}

}  // namespace trawl
