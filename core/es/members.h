#pragma once

#include <string>
#include <vector>

#include "core/es/field.h"

namespace trawl::es {

// How to read the objects of a `nested` field as typed rows.
struct Members {
  std::vector<ColumnDef> columns;  // named from the top of the document
  std::vector<Field> fields;       // and these from the top of the object
  std::string index;               // one that has the field
  std::string time_zone;
};

// Its output is its input, and then the members of the objects in one of its columns.
struct MemberRead {
  size_t column = 0;
  Members members;
};

}  // namespace trawl::es
