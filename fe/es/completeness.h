#pragma once

#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "fe/es/layout.h"

namespace trawl::fe {

// A field that was mapped after some documents were written is not indexed for them, and no metadata says so. This
// finds out whether any such document has a value for the field, and remembers what it has cleared. Thread-safe.
//
// Any document that has the field indexed proves that all later writes to its shard had it mapped. So only documents
// before that one, and without the field, are read; for most fields there are none.
class Completeness {
 public:
  struct Question {
    const Layout::Index* index;
    std::vector<es::Field*> fields;
  };

  // Sets `is_complete` on each field that it can clear within `patience`. The next call goes on from there.
  void Establish(const Asker& asker, const std::string& expression, const std::vector<Question>& questions,
                 std::chrono::milliseconds patience);

  // Forgets the indices that are not in `layout`.
  void KeepOnly(const Layout& layout);

 private:
  class ShardCheck;

  // For each field, by shard: the documents below this _seq_no are cleared. By the index's uuid.
  using Marks = std::map<std::string, std::map<int, int64_t>>;

  void PlanChecks(const Layout::Index& index, const std::string& expression, const std::vector<es::Field*>& fields,
                  std::deque<ShardCheck>& checks);
  void Remember(const ShardCheck& check);

  std::mutex mutex_;
  std::map<std::string, Marks> cleared_;  // guarded by mutex_
};

}  // namespace trawl::fe
