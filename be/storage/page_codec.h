#pragma once

#include <string>

#include "core/column/column.h"
#include "core/olap/schema.h"

namespace trawl::be {

// Some rows of one column as they are stored, which docs/segment-format.md describes.

std::string EncodePage(const Column& column, olap::Compression compression);

// Strings that were stored as a dictionary come back as one. Fails on malformed bytes.
Column DecodePage(std::string_view bytes, Type type, size_t rows);

}  // namespace trawl::be
