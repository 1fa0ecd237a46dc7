#pragma once

#include <memory>
#include <optional>

#include "core/es/client.h"
#include "core/es/index_read.h"

namespace trawl::be {

struct HitsPage {
  Batch documents;               // as RowWriter gives them
  std::optional<int64_t> total;  // of the whole search, if it was counted exactly
  bool terminated_early = false;
  int64_t suspects = 0;
  std::string pit_id;
};

// Reads search replies with simdjson, straight into columns. `read` and `client` outlive it.
class HitsDecoder {
 public:
  HitsDecoder(const es::IndexRead& read, es::ReadPath path, const es::Client& client);
  ~HitsDecoder();

  // Fails unless the reply is whole. It is of no use after a failure.
  HitsPage Decode(const es::HttpReply& reply);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace trawl::be
