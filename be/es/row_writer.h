#pragma once

#include <span>
#include <vector>

#include "be/es/field_writer.h"
#include "core/es/index_read.h"

namespace trawl::be {

// Collects documents as rows of a scan. `read` outlives it.
class RowWriter {
 public:
  explicit RowWriter(const es::IndexRead& read);

  // One for each of the read's fetched columns.
  std::span<FieldWriter> fields() { return fields_; }
  size_t rows() const { return rows_; }
  // Says that the current document matched a named query.
  void SetFlag(size_t flag) { flags_.at(flag).Resize<uint8_t>(rows_ + 1)[rows_] = 1; }

  void EndDocument() {
    for (FieldWriter& field : fields_) field.EndDocument();
    ++rows_;
  }

  // The documents since the last call, with a place for each of the scan's columns, and then the flags.
  Batch TakeDocuments();

 private:
  const es::IndexRead& read_;
  const TimeZone zone_;
  std::vector<FieldWriter> fields_;
  std::vector<ColumnBuilder> flags_;
  size_t rows_ = 0;
};

// The value that a column has in every document of the index.
Column UniformColumn(const es::Scan& scan, const es::IndexScan& index, size_t column, size_t rows);

// The scan's outputs for those documents that pass its recheck.
Batch ScanOutput(const es::IndexRead& read, const Batch& documents);

}  // namespace trawl::be
