#pragma once

#include "core/base/error.h"

namespace trawl::fe {

// The documents that all of one statement's scans may cover. For one thread.
class ScanBudget {
 public:
  explicit ScanBudget(int64_t cap) : cap_(cap) {}

  void Spend(int64_t documents, std::string_view table) {
    if ((spent_ += documents) <= cap_) return;
    Fail(ErrorCode::kScanTooLarge,
         "With table '{}', the query would scan {} documents, and es_max_scanned_documents is {}; add a filter that "
         "the server can apply",
         table, spent_, cap_);
  }

 private:
  const int64_t cap_;
  int64_t spent_ = 0;
};

}  // namespace trawl::fe
