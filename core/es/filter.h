#pragma once

#include <vector>

#include "core/es/dsl.h"
#include "core/es/scan.h"

namespace trawl::es {

inline constexpr std::string_view kFlagPrefix = "trawl-flag-";

// How much of a conjunct the server decides, from most to least.
enum class Pushdown : uint8_t {
  kExact,
  kExactButForSuspects,  // a superset whose only extra documents are suspects; see Suspects()
  kSuperset,
  kResidual,
};

// A scan's conjuncts for one index: the one translation from SQL to the query DSL.
struct Filter {
  Json query;
  std::vector<Pushdown> pushdown;  // of each conjunct
  Pushdown weakest = Pushdown::kExact;
  std::vector<Json> suspects;  // those that kExactButForSuspects speaks of

  // What the backend checks. It refers to the scan's columns, and past them to `flag_count` more: whether the
  // document matched each search predicate, which is a query named by kFlagPrefix and its number.
  ExprPtr recheck;
  size_t flag_count = 0;
};

Filter TranslateFilter(const Scan& scan, const IndexScan& index);

// Narrows `query` to the documents of the index that the table covers.
Json WithinIndex(const IndexScan& index, Json query);

}  // namespace trawl::es
