// A batch that can be read is the same once it has been sent on.

#include "core/column/wire.h"
#include "tests/fuzz/target.h"

namespace trawl::test {

void Fuzz(std::string_view input) {
  const Batch batch = DecodeBatch(input);
  const Batch again = DecodeBatch(EncodeBatch(batch));
  Require(again.rows == batch.rows && again.columns.size() == batch.columns.size());
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    for (size_t row = 0; row < std::min(batch.rows, kBatchRows); ++row)
      Require(batch.columns[column].ValueAt(row).ToBytes() == again.columns[column].ValueAt(row).ToBytes());
  }
}

}  // namespace trawl::test
