#pragma once

#include <string>
#include <string_view>

#include "core/column/batch.h"

namespace trawl {

// A batch as it travels between daemons. It is never stored, so it has no version.
//
//   batch:   u32 rows, u32 columns, each column
//   column:  i32 type, u8 flags, [a byte per value if it has NULLs], the values (one, if it is constant);
//            or for a dictionary: i32 type, u8 flags, u32 size, a column of that size, the positions as integers
//   values:  integers, if they fit 64 bits; others back to back; for strings, their lengths as integers and then the
//   bytes integers: u8 width, i64 least, and each one's offset from that in so many bytes
std::string EncodeBatch(const Batch& batch);

// Fails on malformed bytes.
Batch DecodeBatch(std::string_view bytes);

}  // namespace trawl
