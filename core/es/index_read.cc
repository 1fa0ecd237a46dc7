#include "core/es/index_read.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/column/time_zone.h"

namespace trawl::es {

IndexRead::IndexRead(const Scan& scan, const IndexScan& index)
    : scan_(scan), index_(index), filter_(TranslateFilter(scan, index)) {
  std::set<size_t> needed;
  CollectColumns(*filter_.recheck, needed);
  CollectColumns(scan.outputs, needed);
  columns_.assign(needed.begin(), needed.lower_bound(scan.columns.size()));
  for (const size_t column : columns_) {
    if (OriginOf(column, ReadPath::kSource) != Origin::kNowhere) fetched_columns_.push_back(column);
  }
}

Origin IndexRead::OriginOf(size_t column, ReadPath path) const {
  const Field& read = field(column);
  const Type type = scan_.columns[column].type;
  if (read.is_uniform()) return Origin::kNowhere;
  if (read.kind == FieldKind::kId || read.kind == FieldKind::kScore) return Origin::kHit;
  if (read.kind == FieldKind::kSource) return Origin::kSource;
  if (read.is_computed) return Origin::kFieldsApi;
  if (!read.is_in_source() && !read.has_doc_values) {
    if (read.is_stored) return Origin::kStored;
    Fail(ErrorCode::kSourceFailed, "Column {} cannot be read: index {} keeps it neither in _source nor in doc values",
         scan_.columns[column].name, index_.name);
  }
  if (path != ReadPath::kSource || !read.is_in_source()) return Origin::kDocValues;
  if (read.kind != FieldKind::kDate || read.date_syntax != DateSyntax::kServerOnly ||
      type.element().physical() == Physical::kString) {
    return Origin::kSource;
  }
  // The server parses this date for us. Doc values are quicker, but are sorted, and lack what predates the mapping.
  const bool doc_values_will_do = read.has_doc_values && read.is_complete && !type.is_array();
  return doc_values_will_do || !scan_.server.has_fields_api() ? Origin::kDocValues : Origin::kFieldsApi;
}

const std::string& IndexRead::FetchName(size_t column, ReadPath path) const {
  const Field& read = field(column);
  return OriginOf(column, path) == Origin::kDocValues && !read.indexed_as.empty() ? read.indexed_as : read.name;
}

bool IndexRead::AllowsPointInTime() const {
  return scan_.server.has_points_in_time() && (!index_.has_unknown_filter || scan_.server.filters_points_in_time());
}

bool IndexRead::Allows(ReadPath path) const {
  if (path == ReadPath::kSource) return true;
  const bool is_packed = path == ReadPath::kPacked;
  if (is_packed && (filter_.flag_count > 0 || !AllowsPointInTime())) return false;
  return std::ranges::all_of(fetched_columns_, [&](size_t column) {
    const Field& read = field(column);
    if (read.kind == FieldKind::kScore) return !is_packed;
    // A packed read takes its suspects and the unvetted from _source, in the same point in time.
    return CanReadDocValues(column) && (is_packed || (!Suspects(read) && !read.may_hide_values));
  });
}

bool IndexRead::Allows(Shortcut shortcut) const {
  if (shortcut == Shortcut::kNone) return true;
  if (shortcut == Shortcut::kFewRows) return index_.max_result_window >= kFewRowsAsked;
  if (filter_.weakest > Pushdown::kExactButForSuspects) return false;
  if (shortcut == Shortcut::kSummary) return scan_.summary && CanSummarize(*scan_.summary);
  return scan_.limit > 0 && scan_.limit <= index_.max_result_window &&
         std::ranges::all_of(scan_.order, [&](const SortKey& key) { return CanSort(key); });
}

bool IndexRead::CanReadDocValues(size_t column) const {
  const Field& read = field(column);
  return read.DocValuesGive(scan_.columns[column].type) && (!read.may_hide_values || read.is_vetted);
}

bool IndexRead::CanSort(const SortKey& key) const {
  const Field& sorted = field(key.column);
  const Type type = scan_.columns[key.column].type;
  if (sorted.kind == FieldKind::kScore || sorted.is_uniform()) return true;
  // Where the column is coarser than the field, the server would break ties that are for the next key to break.
  const bool is_coarser = sorted.kind == FieldKind::kDate
                              ? type == kDate || type.scale < 3 || sorted.type == kDateTimeMicros
                              : sorted.kind == FieldKind::kInteger && type == kDouble;
  return sorted.DocValuesGive(type) && sorted.ComparesLike(type) && (sorted.is_in_source() || sorted.is_searchable) &&
         (!is_coarser || &key == &scan_.order.back());
}

bool IndexRead::CanSummarize(const Summary& summary) const {
  const auto has_values = [&](size_t column) {
    const Field& read = field(column);
    return read.is_uniform() || (CanReadDocValues(column) && (read.is_in_source() || read.is_searchable));
  };
  const auto can_group = [&](const Summary::Key& key) {
    const Field& read = field(key.column);
    const bool fits_date = key.span_ms > 0 ? read.kind == FieldKind::kDate : read.type != kDateTimeMicros;
    return has_values(key.column) && (fits_date || read.is_uniform());
  };
  const auto can_measure = [&](const Summary::Metric& metric) {
    if (!metric.column) return true;
    const Field& read = field(*metric.column);
    const ColumnDef& column = scan_.columns[*metric.column];
    if (read.kind == FieldKind::kAbsent) return column.nullable;
    if (!has_values(*metric.column) || !read.ComparesLike(column.type) || !column.nullable) return false;
    if (metric.kind == AggregateKind::kCount) return true;
    if (read.kind == FieldKind::kDate) {  // wall-clock time does not rise with the instant where clocks go back
      return read.type != kDateTimeMicros && TimeZone::Named(scan_.time_zone).fixed_offset();
    }
    return read.kind != FieldKind::kString;
  };
  return filter_.flag_count == 0 && std::ranges::all_of(summary.keys, can_group) &&
         std::ranges::all_of(summary.metrics, can_measure);
}

Json IndexRead::SuspectsOf(const std::vector<size_t>& columns) const {
  std::vector<Json> all;
  for (const size_t column : columns) {
    if (field(column).indexed_as.empty()) continue;
    if (std::optional<Json> suspects = Suspects(field(column))) all.push_back(std::move(*suspects));
  }
  return AnyOf(std::move(all));
}

}  // namespace trawl::es
