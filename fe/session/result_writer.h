#pragma once

#include <vector>

#include "core/column/batch.h"

namespace trawl::fe {

// Where a statement's rows go. A statement that has none never calls `Begin`.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  virtual void Begin(const std::vector<ColumnDef>& columns) = 0;
  // Blocks while the client does not read.
  virtual void Add(const Batch& batch) = 0;
  // Takes back everything since `Begin`, and that too. Returns false if some of it has left.
  virtual bool Retract() = 0;
};

}  // namespace trawl::fe
