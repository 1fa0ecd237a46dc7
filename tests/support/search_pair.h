#pragma once

#include "tests/support/process.h"
#include "tests/support/search_server.h"

namespace trawl::test {

// A second OpenSearch, of two nodes on 127.0.0.2 and 127.0.0.3, which a test may kill. The first manages the cluster.
class SearchPair {
 public:
  SearchPair();
  SearchPair(const SearchPair&) = delete;
  SearchPair& operator=(const SearchPair&) = delete;
  ~SearchPair();

  static std::string Url(size_t node);
  static void Signal(size_t node, int signal);
  // Returns once it answers.
  static void Start(size_t node);
  // Waits for both nodes, and for every copy of every shard.
  static void AwaitGreen();
};

}  // namespace trawl::test
