#pragma once

#include <optional>

#include "core/olap/assigner.h"
#include "core/olap/write.h"

namespace trawl::be {

// Makes the table's rows of one driver's input to a Write, and keeps count of those that are left out. What it is
// given outlives it.
class RowChecker {
 public:
  struct Rows {
    Batch values;          // the schema's columns, and then the ordinal
    Selection partitions;  // of each row, as positions in the Write's
  };

  // `writer` is unique in the statement.
  RowChecker(const olap::Write& write, std::span<const Type> input_types, int writer, olap::WriteReport& report);

  // Fails on a bad row, unless those are tolerated.
  Rows Check(const Batch& input);

 private:
  void Reject(size_t row, std::string_view problem);
  Column TakeOrdinals(size_t count);

  const olap::Write& write_;
  olap::WriteReport& report_;
  std::vector<olap::Assigner> assigners_;
  const olap::PartitionFinder partitions_;
  int64_t next_ordinal_;

  Buffer<uint8_t> is_bad_;  // these are about the batch in hand
  std::optional<std::pair<size_t, std::string>> first_problem_;
};

// Those of a batch of the schema's columns that have these ids.
Batch ColumnsWithIds(const Batch& values, const olap::Schema& schema, const std::vector<olap::ColumnId>& ids);

}  // namespace trawl::be
