#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/es/json.h"

namespace trawl::test {

// A real OpenSearch, spoken to directly.
class SearchServer {
 public:
  // The one that bin/test.sh has started, and named in TRAWL_TEST_ES.
  SearchServer();
  explicit SearchServer(std::string url) : url_(std::move(url)) {}

  const std::string& url() const { return url_; }

  // Throws unless it succeeds.
  es::Json Call(const std::string& method, const std::string& path, const std::string& body = "") const;

  // Deletes the indices and data streams whose names begin so.
  void DropAll(const std::string& prefix) const;
  // Replaces the index by an empty one.
  void Create(const std::string& index, int shards, const std::string& properties) const;
  // Writes the documents `first` to `last`, each with its number as _id, and refreshes.
  void Load(const std::string& index, int first, int last, const std::function<std::string(int)>& document) const;

  // Scrolls and points in time, on all nodes.
  int OpenContexts() const;

 private:
  std::string url_;
};

}  // namespace trawl::test
