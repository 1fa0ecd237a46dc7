#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/load/csv_reader.h"

namespace trawl::load {

inline constexpr size_t kMaxRecordBytes = size_t{32} << 20;

// What may stand before the first row of a CSV file.
struct Heading {
  std::optional<uint64_t> lines;   // to skip, if the user has said
  std::vector<std::string> names;  // of the fields, in order
  bool are_names_stated = false;
  bool is_spacing_unstated = false;  // and it would show in some string
};

// Cuts a file, as it arrives, into chunks of whole records that can be read apart. It drops a byte-order mark and a
// header. It fails on a file that is not text, and on a header that it would be wrong to pass over.
class Chunker {
 public:
  Chunker(TextFormat format, Heading heading, std::function<void(Chunk)> emit, size_t chunk_bytes = size_t{1} << 20);

  void Add(std::string_view bytes);
  void Finish();

 private:
  // In pending_.
  struct Place {
    size_t offset;
    int64_t line;
  };

  void Cut(bool is_last);
  void CheckStart();
  Place EndOfRecords() const;
  Place After(size_t bytes) const {
    return {bytes, line_ + CountLines(std::string_view(pending_).substr(0, bytes), format_)};
  }
  void DropHeading(Chunk& chunk);
  void CheckSpacing(const CsvReader& first_row) const;
  bool IsHeader(const CsvReader& record, bool is_skipped) const;

  const TextFormat format_;
  const Heading heading_;
  const std::function<void(Chunk)> emit_;
  const size_t chunk_bytes_;

  std::string pending_;
  size_t cut_at_bytes_;

  uint64_t skipped_ = 0;
  bool has_seen_row_ = false;
  int64_t chunks_ = 0;
  int64_t line_ = 1;  // of the start of pending_
};

}  // namespace trawl::load
