#include "core/column/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace trawl {

uint64_t HashBytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Buffer<uint64_t> HashRows(const Batch& batch, size_t key_count) {
  Buffer<uint64_t> hashes(batch.rows, 0);
  for (size_t key = 0; key < key_count; ++key) {
    const Column& column = batch.columns[key];
    WithPhysical(column.type(), [&]<typename T> {
      const ColumnView<T> view = column.view<T>();
      const auto mix = [&](auto hash_of) {
        uint64_t* __restrict out = hashes.data();
        const size_t rows = batch.rows;
        for (size_t row = 0; key == 0 && row < rows; ++row) out[row] = hash_of(row);
        for (size_t row = 0; key > 0 && row < rows; ++row) out[row] = CombineHashes(out[row], hash_of(row));
      };
      if (std::is_same_v<T, StringRef> && column.positions() && column.value_count() * 2 <= batch.rows) {
        const Buffer<uint64_t> of_values = HashRows({{column.Values()}, column.value_count()}, 1);
        return mix([&](size_t row) { return of_values[view.position[row]]; });
      }
      if (column.may_have_nulls())
        return mix([&](size_t row) { return view.is_null(row) ? kNullHash : HashValue(view[row]); });
      view.WithReader([&](auto at) { mix([at](size_t row) { return HashValue(at(row)); }); });
    });
  }
  return hashes;
}

}  // namespace trawl
