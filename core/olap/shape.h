#pragma once

#include <vector>

#include "core/exec/row_order.h"
#include "core/olap/schema.h"

namespace trawl::olap {

// Columns that no user declares; all are BIGINT. The first two tell apart the rows of a DUPLICATE table, and put the
// rows of one statement in order.
inline constexpr ColumnId kTransactionColumn = -1;
inline constexpr ColumnId kOrdinalColumn = -2;
inline constexpr ColumnId kRowNumberColumn = -3;  // in an index: where the row is in its segment
inline constexpr ColumnId kTabletColumn = -4;     // given by a scan, and never stored

// A column as segments know it.
struct Field {
  ColumnId id = 0;
  Type type = kBigInt;
  Value absent_value;  // in a segment that lacks it
};

Field FieldOf(const Schema& schema, ColumnId id);

// The columns of one kind of segment. Its rows are sorted by the first `sorted` of them.
struct Shape {
  std::vector<Field> fields;
  size_t sorted = 0;

  std::vector<Type> types() const;
  std::vector<SortKey> order() const { return AscendingKeys(sorted); }
};

// What names a row on every replica, however that has compacted: the key, and in a DUPLICATE table also the
// transaction and the ordinal.
Shape IdentityShape(const Schema& schema);

// Committed rows: the identity, and then the other columns.
Shape RowShape(const Schema& schema);

// Rows that await their commit. A key may repeat, so these always have a transaction and an ordinal.
Shape StagedShape(const Schema& schema);

// The index's columns, the row number, and what it includes.
Shape IndexShape(const Schema& schema, const IndexDef& index);

}  // namespace trawl::olap
