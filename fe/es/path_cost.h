#pragma once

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

}  // namespace trawl::fe
