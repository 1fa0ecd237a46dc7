#pragma once

#include <set>

#include "fe/catalog/olap_table_def.h"

namespace trawl::fe {

// What moves as one: a tablet, or a bucket of a colocation group.
struct Movable {
  ReplicaMove move;  // but for its two backends
  std::vector<int64_t> backends;
  int64_t tablets = 1;
  bool has_source = true;  // each tablet has a live replica with all of its writes
  bool is_whole = true;    // all of its replicas are such
  int64_t ailing = 0;      // a backend on which its replica cannot be repaired, if any
};

// Those of one table, or of one colocation group.
using MovableFamily = std::vector<Movable>;

// Up to `most` moves, no two of the same Movable. First it takes replicas off backends that are not `kept`, and ailing
// ones. With none left, it evens out each family over the `targets`, so that each scan is spread, and then all of them
// together.
std::vector<ReplicaMove> PlanMoves(std::vector<MovableFamily> families, const std::set<int64_t>& kept,
                                   const std::set<int64_t>& targets, size_t most);

}  // namespace trawl::fe
