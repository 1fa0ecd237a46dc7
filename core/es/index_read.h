#pragma once

#include <optional>
#include <vector>

#include "core/es/filter.h"
#include "core/es/scan.h"

namespace trawl::es {

// Where a search hit holds a column's value.
enum class Origin : uint8_t {
  kNowhere,  // the same for every document
  kHit,      // _id and _score
  kSource,
  kDocValues,  // under `fields`
  kFieldsApi,  // likewise
  kStored,     // likewise
};

// What follows from a scan for one of its indices: the query, the columns to fetch, and the paths that would be exact.
// `scan` and `index` outlive it.
class IndexRead {
 public:
  // Fails if a needed field cannot be read at all.
  IndexRead(const Scan& scan, const IndexScan& index);

  const Scan& scan() const { return scan_; }
  const IndexScan& index() const { return index_; }
  const Filter& filter() const { return filter_; }
  const Field& field(size_t column) const { return index_.fields[column]; }

  // Those of the outputs and of the recheck, ascending.
  const std::vector<size_t>& columns() const { return columns_; }
  // Those of them that differ from document to document.
  const std::vector<size_t>& fetched_columns() const { return fetched_columns_; }

  Origin OriginOf(size_t column, ReadPath path) const;
  // The name under which `fields` has it.
  const std::string& FetchName(size_t column, ReadPath path) const;

  bool AllowsPointInTime() const;
  bool Allows(ReadPath path) const;
  bool Allows(Shortcut shortcut) const;

  // The documents for which doc values would not do for these columns.
  Json SuspectsOf(const std::vector<size_t>& columns) const;

 private:
  bool CanReadDocValues(size_t column) const;
  bool CanSort(const SortKey& key) const;
  bool CanSummarize(const Summary& summary) const;

  const Scan& scan_;
  const IndexScan& index_;
  Filter filter_;
  std::vector<size_t> columns_;
  std::vector<size_t> fetched_columns_;
};

}  // namespace trawl::es
