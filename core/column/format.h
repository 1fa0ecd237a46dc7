#pragma once

#include <string>

#include "core/column/column.h"

namespace trawl {

// The text of a value, as a client sees it and as CAST to a string makes it. The value is not NULL.
void AppendText(const Column& column, size_t row, std::string& out);

// A value as it stands in an ARRAY or JSON value.
void AppendJson(const Column& column, size_t row, std::string& out);

// The fewest digits that read back as the same value.
void AppendFloating(double value, Type type, std::string& out);

// "NULL" for NULL.
std::string ToText(const Value& value, Type type);

}  // namespace trawl
