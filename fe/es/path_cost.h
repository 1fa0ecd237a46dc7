#pragma once

#include <algorithm>

#include "core/column/batch.h"
#include "core/es/index_read.h"

namespace trawl::fe {

// About how many microseconds of processor time, the server's and ours, it takes to read one shard's matches that way.
// The figures are from docs/performance.md's index; only their ratios matter.
inline double PathCost(const es::IndexRead& read, es::ReadPath path, double documents, double document_bytes) {
  constexpr double kPerHit = 0.5;
  constexpr double kPerSourceByte = 0.0025;
  constexpr double kPerSourceValue = 0.04;
  constexpr double kPerDocValue = 0.42;
  constexpr double kPerPackedNumber = 0.05;
  constexpr double kPerPackedString = 0.28;
  constexpr double kPointInTime = 3000;
  if (path == es::ReadPath::kSource) {
    const auto columns = static_cast<double>(read.fetched_columns().size());
    return documents * (kPerHit + kPerSourceByte * document_bytes + kPerSourceValue * columns);
  }
  double per_document = path == es::ReadPath::kDocValues ? kPerHit / 2 : kPerPackedNumber;
  for (const size_t column : read.fetched_columns()) {
    const bool is_string = read.field(column).kind == es::FieldKind::kString;
    per_document += path == es::ReadPath::kDocValues ? kPerDocValue : is_string ? kPerPackedString : kPerPackedNumber;
  }
  return documents * per_document + (path == es::ReadPath::kPacked ? kPointInTime : 0);
}

// The same for all the shards of a scan, if the server aggregates, and if the cache has all of its columns.
inline double SummaryCost(double documents, double columns, double shards) {
  return 600 * shards + 0.025 * documents * columns;
}
inline double CachedCost(double all_documents, double columns, double shards) {
  return 800 * shards + 0.002 * all_documents * columns;
}

inline void SizePages(double document_bytes, es::IndexScan& index) {
  constexpr double kPageBytes = 1 << 20;
  constexpr double kLargeDocumentBytes = 32 << 10;
  index.trims_source = document_bytes > kLargeDocumentBytes;
  index.page_rows = std::min(std::clamp<int64_t>(static_cast<int64_t>(kPageBytes / document_bytes), 10, kBatchRows),
                             index.max_result_window);
}

}  // namespace trawl::fe
