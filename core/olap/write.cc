#include "core/olap/write.h"

#include <array>

#include "core/base/bytes.h"

namespace trawl::olap {

void FailWithoutMajority(int64_t tablet, size_t replicas, std::string_view cause) {
  Fail(ErrorCode::kBackendLost, "Nothing was written, as tablet {} could not be written on {} of its {} replicas: {}",
       tablet, MajorityOf(replicas), replicas, cause);
}

Batch WriteReport::ToBatch() const {
  std::string bytes;
  for (const int64_t number : {rows, unselected_rows, bad_rows, first_bad_ordinal, std::ssize(segments)})
    AppendBytesOf(number, bytes);
  for (const auto& [tablet, count] : segments) AppendBytesOf(std::array{tablet, count}, bytes);
  return {{Column::Constant(kString, Value::Text(bytes + first_problem), 1)}, 1};
}

void WriteReport::AddBatch(const Batch& reports) {
  for (size_t row = 0; row < reports.rows; ++row) {
    ByteReader reader(reports.columns.at(0).view<StringRef>()[row].view(), "report of a write");
    for (int64_t* total : {&rows, &unselected_rows, &bad_rows}) *total += reader.Read<int64_t>();
    const auto bad_ordinal = reader.Read<int64_t>();
    for (auto tablets = reader.Read<int64_t>(); tablets > 0; --tablets) {
      const auto [tablet, count] = reader.Read<std::array<int64_t, 2>>();
      segments[tablet] += count;
    }
    if (bad_ordinal >= first_bad_ordinal) continue;
    first_bad_ordinal = bad_ordinal;
    first_problem = reader.rest();
  }
}

}  // namespace trawl::olap
