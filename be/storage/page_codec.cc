#include "be/storage/page_codec.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

#include "be/storage/integer_codec.h"
#include "core/exec/group_table.h"

namespace trawl::be {
namespace {

using olap::Compression;

constexpr uint8_t kHasNulls = 1;
constexpr uint8_t kIsDictionary = 2;

std::string Compress(const std::string& body, Compression compression) {
  constexpr size_t kHeaderBytes = 1 + sizeof(uint32_t);
  if (body.size() > LZ4_MAX_INPUT_SIZE) Fail(ErrorCode::kOther, "The values of one page take more than 2 GB");
  std::string page(1, static_cast<char>(compression));
  AppendBytesOf(static_cast<uint32_t>(body.size()), page);
  const size_t room = body.size() / 8 * 7;  // a smaller gain would not pay for unpacking
  page.resize(kHeaderBytes + room);
  size_t size = 0;
  if (compression == Compression::kLz4) {
    size =
        LZ4_compress_default(body.data(), &page[kHeaderBytes], static_cast<int>(body.size()), static_cast<int>(room));
  } else if (compression == Compression::kZstd) {
    size = ZSTD_compress(&page[kHeaderBytes], room, body.data(), body.size(), ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size) != 0) size = 0;
  }
  if (size == 0) return static_cast<char>(Compression::kNone) + body;
  page.resize(kHeaderBytes + size);
  return page;
}

// `space` keeps the result alive.
std::string_view Decompress(std::string_view page, Buffer<char>& space) {
  ByteReader in(page, "page");
  const auto compression = in.Read<Compression>();
  if (compression == Compression::kNone) return in.rest();
  const auto size = in.Read<uint32_t>();
  if (size > LZ4_MAX_INPUT_SIZE || compression > Compression::kZstd) in.FailMalformed();
  space.resize(size);
  const std::string_view packed = in.rest();
  const size_t got =
      compression == Compression::kLz4
          ? LZ4_decompress_safe(packed.data(), space.data(), static_cast<int>(packed.size()), static_cast<int>(size))
          : ZSTD_decompress(space.data(), size, packed.data(), packed.size());
  if (got != size) in.FailMalformed();
  return {space.data(), size};
}

template <typename Get>
void EncodeEach(size_t count, std::string& out, Get get) {
  Buffer<int64_t> integers(count);
  for (size_t i = 0; i < count; ++i) integers[i] = static_cast<int64_t>(get(i));
  EncodeIntegers(integers, out);
}

template <typename Put>
void DecodeEach(ByteReader& in, size_t count, Put put) {
  Buffer<int64_t> integers(count);
  DecodeIntegers(in, integers);
  for (size_t i = 0; i < count; ++i) put(i, integers[i]);
}

void EncodeValues(const Column& column, std::string& out) {
  const size_t count = column.size();
  out += static_cast<char>(column.may_have_nulls() ? kHasNulls : 0);
  WithPhysical(column.type(), [&]<typename T> {
    const ColumnView<T> view = column.view<T>();
    if (column.may_have_nulls()) EncodeEach(count, out, [&](size_t row) { return view.is_null(row); });
    // A NULL is stored as the first value that is not, which widens no frame.
    size_t filler = 0;
    while (filler + 1 < count && view.is_null(filler)) ++filler;
    const auto at = [&](size_t row) { return view[view.is_null(row) ? filler : row]; };
    if constexpr (std::is_same_v<T, StringRef>) {
      EncodeEach(count, out, [&](size_t row) { return view[row].size(); });
      for (size_t row = 0; row < count; ++row) out += view[row].view();
    } else if constexpr (std::is_same_v<T, double>) {
      EncodeEach(count, out, [&](size_t row) { return std::bit_cast<int64_t>(at(row)); });
    } else {
      EncodeEach(count, out, at);
      if constexpr (std::is_same_v<T, Int128>) EncodeEach(count, out, [&](size_t row) { return at(row) >> 64; });
    }
  });
}

Column DecodeValues(ByteReader& in, Type type, size_t count) {
  Buffer<int64_t> nulls((in.Read<uint8_t>() & kHasNulls) != 0 ? count : 0);
  if (!nulls.empty()) DecodeIntegers(in, nulls);
  ColumnBuilder builder(type);
  WithPhysical(type, [&]<typename T> {
    T* values = builder.Resize<T>(count);
    if constexpr (std::is_same_v<T, StringRef>) {
      DecodeEach(in, count, [&](size_t row, int64_t size) { values[row] = builder.Keep(in.Take(size)); });
    } else if constexpr (std::is_same_v<T, double>) {
      DecodeEach(in, count, [&](size_t row, int64_t bits) { values[row] = std::bit_cast<double>(bits); });
    } else if constexpr (std::is_same_v<T, int64_t>) {
      DecodeIntegers(in, {values, count});
    } else {
      DecodeEach(in, count, [&](size_t row, uint64_t low) { values[row] = low; });
      if constexpr (std::is_same_v<T, Int128>)
        DecodeEach(in, count, [&](size_t row, int64_t high) { values[row] |= Int128{high} << 64; });
    }
    for (size_t row = 0; row < nulls.size(); ++row) {
      if (nulls[row] == 0) continue;
      values[row] = T();
      builder.SetNull(row);
    }
  });
  return builder.Finish();
}

// Returns false, and writes nothing, unless the strings repeat enough.
bool EncodeDictionary(const Column& column, std::string& out) {
  constexpr size_t kTrialRows = 256;
  const Batch strings{{column}, column.size()};
  const Type type = column.type();
  GroupTable distinct({&type, 1});
  distinct.FindOrAdd(strings.Slice(0, std::min(kTrialRows, strings.rows)));
  if (distinct.size() > kTrialRows - 4) return false;
  const Selection positions = distinct.FindOrAdd(strings);
  if (distinct.size() * 2 > strings.rows) return false;
  AppendBytesOf(static_cast<uint32_t>(distinct.size()), out += static_cast<char>(kIsDictionary));
  EncodeValues(distinct.TakeKeys().columns[0], out);
  EncodeEach(positions.size(), out, [&](size_t row) { return positions[row]; });
  return true;
}

Column DecodeDictionary(ByteReader& in, Type type, size_t rows) {
  in.Take(1);
  const size_t count = in.Read<uint32_t>();
  if (count > rows) in.FailMalformed();
  const Column values = DecodeValues(in, type, count);
  Selection positions(rows);
  uint64_t greatest = 0;
  DecodeEach(in, rows, [&](size_t row, uint64_t position) {
    positions[row] = position;
    greatest = std::max(greatest, position);
  });
  if (greatest >= count) in.FailMalformed();
  return values.WithPositions(Share(std::move(positions)));
}

}  // namespace

std::string EncodePage(const Column& column, Compression compression) {
  std::string body;
  if (column.type().physical() != Physical::kString || !EncodeDictionary(column, body)) EncodeValues(column, body);
  return Compress(body, compression);
}

Column DecodePage(std::string_view bytes, Type type, size_t rows) {
  Buffer<char> space;
  ByteReader in(Decompress(bytes, space), "page");
  Column column =
      in.rest().starts_with(kIsDictionary) ? DecodeDictionary(in, type, rows) : DecodeValues(in, type, rows);
  if (!in.rest().empty()) in.FailMalformed();
  return column;
}

}  // namespace trawl::be
