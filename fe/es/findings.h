#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace trawl::fe {

// What the documents of a shard have shown that its index does not. JSON is given compact.
class Findings {
 public:
  // Notes each path at which the document has several distinct values. Paths that are not mapped count too, so that
  // one reading serves for fields to come.
  void NoteArrays(std::string_view source);
  // It errs, seldom, towards true.
  bool HasArrayAt(std::string_view path) const;

  // Notes the strings at `path` that are not among the hit's `fields`.
  void NoteUnindexed(std::string_view source, std::string_view path, std::string_view fields);
  // In UTF-16 units; INT64_MAX if there was none.
  int64_t shortest_unindexed() const { return shortest_unindexed_; }

  void Merge(const Findings& other);
  bool empty() const { return array_paths_.empty() && shortest_unindexed_ == INT64_MAX; }

 private:
  std::set<uint16_t> array_paths_;  // hashed this short, as documents may have ever new keys
  int64_t shortest_unindexed_ = INT64_MAX;
};

}  // namespace trawl::fe
