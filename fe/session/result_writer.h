#pragma once

#include <vector>

#include "core/base/error.h"
#include "core/olap/write.h"

namespace trawl::fe {

// A statement's client: where its rows go, and where a load's file comes from. A statement that has no rows never
// calls `Begin`. By itself, it is a client that wants no rows and has no file.
class ResultWriter {
 public:
  virtual ~ResultWriter() = default;

  virtual void Begin(const std::vector<ColumnDef>& /*columns*/) {}
  // Blocks while the client does not read.
  virtual void Add(const Batch& /*batch*/) {}
  // Takes back everything since `Begin`, and that too. Returns false if some of it has left, or if a file has
  // been read, which can be done but once.
  virtual bool Retract() { return true; }

  // What a write has come to, should it commit.
  virtual void Wrote(const olap::WriteReport& /*report*/) {}

  // Fails if the file does not come whole, or if `take` does.
  using FileConsumer = std::function<void(std::string_view bytes)>;
  virtual void ReadFile(const std::string& /*name*/, const FileConsumer& /*take*/) {
    Fail(ErrorCode::kNotSupported, "This client does not send files; over HTTP, use Stream Load");
  }
};

}  // namespace trawl::fe
