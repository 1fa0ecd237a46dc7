#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/es/field.h"
#include "core/es/json.h"

namespace trawl::es {

// A packed page is a scripted_metric aggregation that appends each document's doc values to two buffers, which skips
// the server's fetch phase and all its per-hit JSON. The scripts are fixed: fields are parameters, so the server
// compiles them once, and no user's text enters them.
//
// The aggregation's value has one entry for each slice of each shard:
//
//   [status, documents, "numbers in base64", "all strings, back to back"]
//
// For each document and field, `numbers` has a tag byte, 0 for no value and 1 for one. After a 1 comes the value:
// the eight bytes of a double, or else a zigzag varint: an integer, a boolean, a date's microseconds, or a string's
// length in UTF-16 units.

enum class PackedStatus : uint8_t {
  kWhole = 0,
  kOverBudget = 1,     // ask again for fewer documents
  kSeveralValues = 2,  // some document has several distinct values in a field
};

// A script's state escapes the server's circuit breakers, so the script stops itself at this many bytes.
inline constexpr int64_t kPackedPageBudget = int64_t{4} << 20;

Json PackedAggregation(const std::vector<const Field*>& fields);

}  // namespace trawl::es
