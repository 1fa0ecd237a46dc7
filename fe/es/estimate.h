#pragma once

#include <optional>
#include <vector>

#include "core/es/scan.h"

namespace trawl::fe {

class Asker;

// A shard stops counting here, so that an estimate costs the same on any index.
inline constexpr int64_t kCountedPerShard = 5000;

// What a quick search says of a scan.
struct Estimate {
  // For each index: how many documents match, as far as they were counted. 0 is certain. Nothing if it is not known.
  std::vector<std::optional<int64_t>> matches;
  double document_bytes = 1000;
  double groups = 0;  // of the summary, among the counted documents
};

// `summary` is null if the number of groups is of no interest. `expression` covers all the scan's indices.
Estimate EstimateScan(const Asker& asker, const es::Scan& scan, const std::string& expression,
                      const es::Summary* summary);

// How many values each of the scan's outputs has in `documents` documents, by the first few thousand of each shard.
std::vector<double> GuessDistinct(const Asker& asker, const es::Scan& scan, const std::string& expression,
                                  double documents);

// Counts them all. An index that answers with an error counts as 0, unless `is_required`.
int64_t CountMatches(const Asker& asker, const es::Scan& scan, bool is_required = false);

}  // namespace trawl::fe
