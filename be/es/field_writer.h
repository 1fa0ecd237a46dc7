#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/column/column.h"
#include "core/column/time_zone.h"
#include "core/es/field.h"
#include "core/expr/json_text.h"

namespace trawl::be {

// Turns one field's values into one column, a document at a time: any number of `Add` calls, then `EndDocument`.
// Every read path ends here, so that all agree. A value that does not fit is an error that names the column.
class FieldWriter {
 public:
  FieldWriter(ColumnDef column, es::Field field, const TimeZone& zone);

  const es::Field& field() const { return field_; }
  // Whether it wants AddJson, in place of AddToken, from _source.
  bool takes_json() const { return field_.type == kJson || type_ == kJson; }

  // A JSON scalar of _source, unescaped, which is coerced as the mapping does.
  void AddToken(std::string_view text, bool is_quoted);
  // A JSON scalar that the server has made, from doc values or the `fields` API.
  void AddServerToken(std::string_view text);
  // Compact JSON. A fragment is the part of an object that one dotted key holds.
  void AddJson(std::string_view json, bool is_fragment = false);

  // Values that are already of the field's own type.
  void AddBoolean(bool value);
  void AddInteger(Int128 value) {
    if (is_plain_integer_ && value >= min_ && value <= max_) return values_.Append(static_cast<int64_t>(value));
    ConvertInteger(value);
  }
  void AddFloating(double value);
  void AddInstant(int64_t micros);
  void AddText(std::string_view text) { is_plain_text_ ? values_.AppendString(text) : ConvertText(text); }

  void EndDocument() {
    if (values_.size() == ended_ + 1 && !column_.type.is_array()) {
      ++ended_;
    } else {
      EndUnusualDocument();
    }
  }

  // The documents since the last call.
  Column Finish();

  [[noreturn]] void FailToFit(std::string_view value) const;

 private:
  void ConvertInteger(Int128 value);
  void ConvertText(std::string_view text);
  void AddWallClock(int64_t micros);
  bool CoerceToken(std::string_view text, bool is_quoted);
  void EndUnusualDocument();
  void JoinJsonParts();

  ColumnDef column_;
  es::Field field_;
  TimeZone zone_;
  Type type_;  // of one value
  bool is_plain_integer_;
  bool is_plain_text_;
  Int128 min_ = 0;
  Int128 max_ = 0;

  ColumnBuilder values_;
  size_t ended_ = 0;               // how many of them belong to documents that have ended
  ArrayElements arrays_;           // for an ARRAY column, where each document's values lie
  size_t fragment_at_ = SIZE_MAX;  // the value of `ended_` when a fragment last came
};

}  // namespace trawl::be
