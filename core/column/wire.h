#pragma once

#include <string>
#include <string_view>

#include "core/column/batch.h"

namespace trawl {

// A batch as it travels between daemons. It is never stored, so it has no version.
//
//   batch:   u32 rows, u32 columns, each column
//   column:  i32 type, u8 flags, [a byte per value if it has NULLs], the values (one, if it is constant)
//   values:  fixed-width ones back to back; for strings, a u32 length each and then all the bytes
std::string EncodeBatch(const Batch& batch);

// Fails on malformed bytes.
Batch DecodeBatch(std::string_view bytes);

}  // namespace trawl
