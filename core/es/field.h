#pragma once

#include <string>

#include "core/column/type.h"

namespace trawl::es {

// How the mapping coerces a field's values.
enum class FieldKind : uint8_t {
  kAbsent,  // no document of the index has it
  kBoolean,
  kInteger,
  kFloating,
  kDate,
  kString,
  kJson,      // taken as it stands: objects, nested, geo and unknown types, and fields that are not mapped
  kId,        // _id
  kScore,     // _score
  kSource,    // the whole _source
  kConstant,  // _index and constant_keyword
};

// Who can make an instant of a date in _source.
enum class DateSyntax : uint8_t {
  kServerOnly,
  kIsoOrYearOrMillis,  // the default format, in which four digits are a year
  kIsoOrMillis,
};

// What one index's mapping says of one field, reduced to what reading and filtering need.
struct Field {
  std::string name;
  std::string mapping_type;
  FieldKind kind = FieldKind::kAbsent;
  Type type = kString;      // as inferred
  std::string source_path;  // empty if the field is never in _source; its doc values are then its values
  std::string constant;     // of a kConstant

  // The field or keyword sub-field that indexes these values, if there is one.
  std::string indexed_as;
  bool is_searchable = false;
  bool has_doc_values = false;
  // `indexed_as` has every value, but also others, or some in another form: it can only narrow a search for equals.
  bool is_approximate = false;
  bool has_added_values = false;  // which `copy_to` or `null_value` index beside the document's own
  int64_t ignore_above = -1;      // of `indexed_as`, in UTF-16 units; negative for none
  std::string text_parent;        // a text field on which `exists` sees the strings that are longer than that

  DateSyntax date_syntax = DateSyntax::kServerOnly;
  bool coerces = true;
  bool ignores_malformed = false;
  bool is_stored = false;    // a string with `store: true`
  bool is_computed = false;  // by a script at search time, so that only the `fields` API has it

  // The rest are facts about the data, not the mapping.
  // No document had a value here before the field was mapped.
  bool is_complete = false;
  // Longer strings may be missing from `indexed_as`, as `ignore_above` is or once was this low; negative if none is.
  int64_t indexed_length = -1;
  // Doc values may show one value of a document that has several, as the others were too long.
  bool may_hide_values = false;
  // No document below IndexScan::vetted_below has several.
  bool is_vetted = false;
  // For the cache: it changes when a role begins or ceases to mask the values.
  uint64_t witness = 0;

  bool operator==(const Field&) const = default;

  bool is_in_source() const { return !source_path.empty(); }
  // Whether its values are those of _source, and a keyword indexes them.
  bool is_keyword_backed() const {
    return kind == FieldKind::kString && is_in_source() && !indexed_as.empty() &&
           (mapping_type != "ip" || !is_approximate);
  }
  // The same for every document of the index.
  bool is_uniform() const { return kind == FieldKind::kAbsent || kind == FieldKind::kConstant; }

  // Whether doc values, where a document has them, give what a column of that type gets from _source.
  bool DocValuesGive(Type column) const {
    // Scripts and aggregations see an unsigned_long as signed, shifted or boxed, by product.
    if (!has_doc_values || column.is_json_text() || mapping_type == "unsigned_long") return false;
    if (!is_in_source()) return true;
    if (kind == FieldKind::kFloating) return column == type;
    return kind != FieldKind::kDate || column.is_temporal();
  }

  // Whether the server orders and compares the values as a column of that type does.
  bool ComparesLike(Type column) const {
    switch (kind) {
      case FieldKind::kBoolean:
      case FieldKind::kFloating:
      case FieldKind::kString:
        return column == type;
      case FieldKind::kInteger:
        return (column.is_exact() && column != kBoolean) || column == kDouble;
      case FieldKind::kDate:
        return column.is_temporal();
      default:
        return false;
    }
  }
};

}  // namespace trawl::es
