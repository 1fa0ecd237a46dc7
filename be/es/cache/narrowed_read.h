#pragma once

#include <span>

#include "be/es/readers.h"
#include "core/es/census.h"

namespace trawl::be {

// A read of some blocks of a split, which owns all that it refers to but the backend's services and `query`.
class NarrowedRead {
 public:
  // Gives the scan's own rows. If `columns` are given, it gives those and then _seq_no, for every document.
  NarrowedRead(const SplitReader& whole, std::span<const es::Block> blocks, int64_t block_width, es::SeqNoPage within,
               QueryState& query, const std::vector<size_t>* columns = nullptr);
  NarrowedRead(const NarrowedRead&) = delete;
  NarrowedRead& operator=(const NarrowedRead&) = delete;

  const SplitReader& reader() const { return reader_; }

 private:
  const es::Scan scan_;
  const es::Split split_;
  const es::IndexRead read_;
  const SplitReader reader_;
};

}  // namespace trawl::be
