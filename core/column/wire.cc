#include "core/column/wire.h"

#include <algorithm>

#include "core/base/bytes.h"

namespace trawl {
namespace {

constexpr uint8_t kConstant = 1;
constexpr uint8_t kHasNulls = 2;

template <typename Get>
void AppendEach(size_t count, std::string& out, Get get) {
  using T = decltype(get(0));
  const size_t start = out.size();
  out.resize(start + count * sizeof(T));
  char* target = out.data() + start;
  for (size_t i = 0; i < count; ++i) {
    const T value = get(i);
    std::memcpy(target + i * sizeof(T), &value, sizeof(T));
  }
}

void EncodeColumn(const Column& column, std::string& out) {
  const size_t count = column.is_constant() ? 1 : column.size();
  AppendBytesOf(column.type().Pack(), out);
  out += static_cast<char>((column.is_constant() ? kConstant : 0) | (column.may_have_nulls() ? kHasNulls : 0));
  WithPhysical(column.type(), [&]<typename T> {
    const ColumnView<T> view = column.view<T>();
    if (column.may_have_nulls()) AppendEach(count, out, [&](size_t row) { return view.is_null(row); });
    if constexpr (std::is_same_v<T, StringRef>) {
      AppendEach(count, out, [&](size_t row) { return static_cast<uint32_t>(view[row].size()); });
      for (size_t row = 0; row < count; ++row) out += view[row].view();
    } else {
      AppendEach(count, out, [&](size_t row) { return view[row]; });
    }
  });
}

Column DecodeColumn(ByteReader& reader, size_t rows) {
  ColumnBuilder builder(Type::Unpack(reader.Read<int32_t>()));
  const auto flags = reader.Read<uint8_t>();
  const size_t count = (flags & kConstant) != 0 ? 1 : rows;
  const std::string_view nulls = reader.Take((flags & kHasNulls) != 0 ? count : 0);
  WithPhysical(builder.type(), [&]<typename T> {
    if constexpr (std::is_same_v<T, StringRef>) {
      ByteReader lengths(reader.Take(count * sizeof(uint32_t)), "batch");
      T* values = builder.Resize<T>(count);
      for (size_t row = 0; row < count; ++row) values[row] = builder.Keep(reader.Take(lengths.Read<uint32_t>()));
    } else {
      const std::string_view values = reader.Take(count * sizeof(T));
      std::ranges::copy(values, reinterpret_cast<char*>(builder.Resize<T>(count)));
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
  out.reserve(batch.rows * batch.columns.size() * sizeof(int64_t));
  AppendBytesOf(static_cast<uint32_t>(batch.rows), out);
  AppendBytesOf(static_cast<uint32_t>(batch.columns.size()), out);
  for (const Column& column : batch.columns) EncodeColumn(column, out);
  return out;
}

Batch DecodeBatch(std::string_view bytes) {
  ByteReader reader(bytes, "batch");
  Batch batch{{}, reader.Read<uint32_t>()};
  for (auto columns = reader.Read<uint32_t>(); columns > 0; --columns) {
    batch.columns.push_back(DecodeColumn(reader, batch.rows));
  }
  if (!reader.rest().empty()) reader.FailMalformed();
  return batch;
}

}  // namespace trawl
