#pragma once

#include "core/base/error.h"
#include "core/column/batch.h"

namespace trawl::fe {

// One way to write a result as lines of text. Each call appends whole lines.
class RowFormat {
 public:
  // Fails on an unknown name.
  static std::unique_ptr<RowFormat> Named(const std::string& name);

  virtual ~RowFormat() = default;

  virtual std::string_view content_type() const = 0;
  virtual void Begin(const std::vector<ColumnDef>& columns, std::string& out) = 0;
  virtual void AddRow(const Batch& batch, size_t row, std::string& out) = 0;
  // A last line, after rows have left, that no parser of the format takes for a row.
  virtual void Break(const Error& error, std::string& out) = 0;
};

}  // namespace trawl::fe
