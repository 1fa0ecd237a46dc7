#include "core/column/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace trawl {

uint64_t HashBytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

Buffer<uint64_t> HashRows(const Batch& batch, size_t key_count) {
  constexpr uint64_t kNullHash = 0xA0761D6478BD642F;
  Buffer<uint64_t> hashes(batch.rows, 0);
  for (size_t key = 0; key < key_count; ++key) {
    const Column& column = batch.columns[key];
    WithPhysical(column.type(), [&]<typename T> {
      const ColumnView<T> view = column.view<T>();
      for (size_t row = 0; row < batch.rows; ++row) {
        const uint64_t hash = view.is_null(row) ? kNullHash : HashValue(view[row]);
        hashes[row] = key == 0 ? hash : CombineHashes(hashes[row], hash);
      }
    });
  }
  return hashes;
}

}  // namespace trawl
