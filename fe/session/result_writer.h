#pragma once

#include <vector>

#include "core/olap/write.h"

namespace trawl::fe {

// A statement's client: where its rows go, and where a load's file comes from. A statement that has no rows never
// calls `Begin`.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  virtual void Begin(const std::vector<ColumnDef>& columns) = 0;
  // Blocks while the client does not read.
  virtual void Add(const Batch& batch) = 0;
  // Takes back everything since `Begin`, and that too. Returns false if some of it has left, or if a file has
  // been read, which can be done but once.
  virtual bool Retract() = 0;

  // What a write has come to, should it commit.
  virtual void Wrote(const olap::WriteReport& report) = 0;

  // Fails if the file does not come whole, or if `take` does.
  using FileConsumer = std::function<void(std::string_view bytes)>;
  virtual void ReadFile(const std::string& name, const FileConsumer& take) = 0;
};

}  // namespace trawl::fe
