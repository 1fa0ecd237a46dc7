#pragma once

#include <functional>
#include <memory>

#include "core/column/batch.h"
#include "core/olap/shape.h"

namespace trawl::stored {
class SegmentFooter;
}

namespace trawl::be {

// Encodes rows, which come in their shape's order, as the bytes of one segment.
class SegmentWriter {
 public:
  using Output = std::function<void(std::string_view bytes)>;

  SegmentWriter(const olap::Shape& shape, olap::Compression compression, Output output);
  ~SegmentWriter();

  void Add(const Batch& batch);

  // What the pages so far take in memory.
  size_t plain_bytes() const;

  // Returns false, having written nothing, if there was no row.
  bool Finish();

 private:
  void WritePage(const Batch& page);

  const olap::Compression compression_;
  const Output output_;
  const std::unique_ptr<stored::SegmentFooter> footer_;
  BatchBuilder pending_;  // less than a page
  BatchBuilder fences_;
  Batch last_page_;
  uint64_t offset_ = 0;
};

}  // namespace trawl::be
