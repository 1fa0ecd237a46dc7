#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/load/text_format.h"

namespace trawl::be {

struct Record {
  int64_t line = 0;
  std::vector<std::optional<std::string_view>> fields;  // one for each of the scan's; nothing for NULL
  std::string problem;                                  // if there is one, the fields mean nothing
};

// The records of one chunk, which outlives it, as does the scan.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  // Returns false at the end. The fields are valid until the next call.
  virtual bool Next(Record& record) = 0;
};

std::unique_ptr<RecordReader> ReadCsv(const load::TextScan& scan, const load::Chunk& chunk);

// It pads the chunk.
std::unique_ptr<RecordReader> ReadJson(const load::TextScan& scan, load::Chunk& chunk);

}  // namespace trawl::be
