#include "core/es/census.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/es/client.h"
#include "core/es/dsl.h"

namespace trawl::es {

int64_t Census::documents() const {
  int64_t total = 0;
  for (const Block& block : blocks) total += block.documents;
  return total;
}

// A bucket's own count is weighted by the `_doc_count` of its documents, so `stats` counts them.
Json CensusSearch(int64_t block_width) {
  Json body = {{"size", 1}, {"_source", false}, {"seq_no_primary_term", true}, {"track_total_hits", true}};
  body["sort"] = Json::array({{{"_seq_no", "desc"}}});
  body["aggs"]["blocks"] = {{"histogram", {{"field", "_seq_no"}, {"interval", block_width}, {"min_doc_count", 1}}},
                            {"aggs", {{"numbers", OnField("stats", "field", "_seq_no")}}}};
  return body;
}

Census ReadCensus(const Json& reply) {
  constexpr double kExactUpTo = 0x1p53;
  Census census;
  for (const Json& bucket : reply.at("aggregations").at("blocks").at("buckets")) {
    const Json& numbers = bucket.at("numbers");
    Block block{bucket.at("key").get<int64_t>(), numbers.at("count").get<int64_t>()};
    if (block.begin < 0 || numbers.at("sum").get<double>() >= kExactUpTo) break;
    block.offset_sum = numbers.at("sum").get<int64_t>() - block.begin * block.documents;
    census.blocks.push_back(block);
  }
  const Json& hits = reply.at("hits").at("hits");
  if (!hits.empty()) {
    census.newest = hits[0].value("_seq_no", int64_t{-1});
    census.term = hits[0].value("_primary_term", int64_t{0});
  }
  if (census.documents() != TotalHits(reply) ||
      (!census.blocks.empty() && (census.newest < census.blocks.back().begin || census.term <= 0))) {
    Fail(ErrorCode::kSourceRefused, "The shard's documents cannot be told apart by _seq_no");
  }
  return census;
}

std::optional<Checkpoint> ReadCheckpoint(const Json& reply) {
  std::optional<Checkpoint> all;
  for (const Json& index : reply.value("indices", Json::object())) {
    for (const Json& copies : index.at("shards")) {
      for (const Json& copy : copies) {
        const Json& numbers = copy.at("seq_no");
        const Checkpoint own{numbers.at("global_checkpoint"), numbers.at("max_seq_no")};
        all = all ? Checkpoint{std::min(all->processed, own.processed), std::max(all->assigned, own.assigned)} : own;
      }
    }
  }
  return all;
}

}  // namespace trawl::es
