#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/es/json.h"

namespace trawl::es {

// The documents of one shard in a block of _seq_no. Every write takes a new number, so it changes one of the figures.
struct Block {
  int64_t begin = 0;
  int64_t documents = 0;
  int64_t offset_sum = 0;  // of their numbers, less `begin`

  auto operator<=>(const Block&) const = default;
};

// What a shard holds at one moment.
struct Census {
  std::vector<Block> blocks;  // ascending; none is empty
  int64_t newest = -1;        // _seq_no
  int64_t term = 0;           // of the primary that wrote that document

  int64_t documents() const;
};

// The members of the search that takes one, but for its query.
Json CensusSearch(int64_t block_width);
// Fails with kSourceRefused if some document has no _seq_no.
Census ReadCensus(const Json& reply);

// From a shard's statistics: a search that sees a document past `assigned` sees every write up to `processed`.
struct Checkpoint {
  int64_t processed;
  int64_t assigned;
};
std::optional<Checkpoint> ReadCheckpoint(const Json& reply);

}  // namespace trawl::es
