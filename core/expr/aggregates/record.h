#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/column/column.h"

namespace trawl {

// A value and its sort keys as one string, which sorts as the keys do. The greatest record so holds the value of the
// greatest key, and records can be listed back to back.
//
//   record:  the keys, a byte that is 0 for a NULL value, the value's bytes, u32 size of the keys, u32 size of the rest

struct RecordKey {
  const Column* column;
  bool descending;
  bool nulls_first;
};

Column MakeRecords(const Column& values, std::span<const RecordKey> keys);

struct Record {
  std::string_view keys;
  std::string_view value;

  // Of a value that is a string.
  std::string_view text() const { return value.substr(1); }
  void AppendValueTo(ColumnBuilder& column) const;
};

// By their keys, and where those tie, as they are listed. If `distinct`, only the first with each value.
std::vector<Record> SortedRecords(std::string_view list, bool distinct);

}  // namespace trawl
