#pragma once

#include <memory>

#include "core/column/column.h"

namespace trawl::be {

// A column in little memory, from which it comes back about as fast as it could be read. Integers are narrow offsets
// from their least, and strings that repeat are a dictionary. Immutable, and cheap to copy.
class CompactColumn {
 public:
  CompactColumn() = default;
  // The column as it is.
  explicit CompactColumn(Column column) : values_(std::move(column)) {}
  static CompactColumn Pack(const Column& column);

  size_t size() const;
  size_t held_bytes() const;
  Column Unpack() const;
  Column Unpack(const SelectionPtr& rows) const;

 private:
  struct Codes;

  template <typename RowAt>
  Column Decode(size_t count, RowAt row_at) const;

  Column values_;  // all of them if there are no codes; otherwise the dictionary, or none for integers
  std::shared_ptr<const Codes> codes_;
};

}  // namespace trawl::be
