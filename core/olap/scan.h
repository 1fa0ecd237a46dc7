#pragma once

#include <string>
#include <vector>

#include "core/expr/expr.h"
#include "core/olap/shape.h"

namespace trawl::olap {

// A tablet as of one version: the split of an OLAP table.
struct TabletVersion {
  int64_t tablet = 0;
  int64_t version = 0;
  size_t bucket = 0;
};

// What the frontend has decided about a read of an OLAP table.
struct Scan {
  // Expressions and outputs refer to these by position.
  std::vector<Field> fields;
  ExprList conjuncts;
  std::vector<size_t> outputs;

  ColumnId first_key_column = 0;        // 0 if there is no key
  int64_t index = 0;                    // the local index to look rows up in; 0 for none
  std::vector<ColumnId> index_columns;  // all that it holds, beginning with those that it is sorted by

  // For EXPLAIN; not sent.
  std::string table;
  std::vector<std::string> notes;
};

}  // namespace trawl::olap
