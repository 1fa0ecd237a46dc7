#pragma once

#include <optional>
#include <string>

#include "core/es/client.h"
#include "core/es/index_read.h"

namespace trawl::es {

// The most groups that a summary asks one shard for, at each key.
inline constexpr int kMaxSummaryGroups = 10'000;

// A search of some shards of an index, or of all of them if `shards` is empty.
Request SearchRequest(const std::string& target, const std::vector<int>& shards, const Json& body);

// A range of _seq_no, from `begin` up to `end`.
struct SeqNoPage {
  int64_t begin;
  int64_t end;
};

// The requests that read one split. `read` and `split` outlive it.
class SplitRequests {
 public:
  SplitRequests(const IndexRead& read, const Split& split) : read_(read), split_(split) {}

  const Split& split() const { return split_; }

  // What the plan would send first for rows, for EXPLAIN.
  Request Planned() const;

  Request FirstRows() const;
  Request FewRows() const;
  Request Summarize() const;
  // The _seq_no from which doc values may hide some of a document's values. Nothing if no column needed vetting.
  std::optional<int64_t> FirstUnvetted() const;

  Request OpenScroll(ReadPath path) const;
  static Request ContinueScroll(int64_t keep_alive_seconds, const std::string& id);
  static Request CloseScroll(const std::string& id);

  Request OpenPointInTime(ServerVersion::Product product) const;
  static Request RenewPointInTime(int64_t keep_alive_seconds, const std::string& id);
  static Request ClosePointInTime(ServerVersion::Product product, const std::string& id);

  // These three search the point in time `pit`, or the live shard if it is empty.
  // Counts the matches and, if `packed`, the suspects among them, and finds the least, greatest and sum of their
  // _seq_no.
  Request Survey(const std::string& pit, bool packed, std::optional<SeqNoPage> within = std::nullopt) const;
  // The matches that are not suspects. Here and below, those that have not been vetted count as suspects.
  Request PackedPage(const std::string& pit, SeqNoPage page) const;
  Request SourcePage(const std::string& pit, SeqNoPage page, bool only_suspects) const;

  // For the cache: how many documents the table has in the shard, and between which _seq_no; a census of those from one
  // on; the count of those before it; and the shard's checkpoint.
  Request Extent() const;
  Request TakeCensus(const std::string& pit, int64_t first, int64_t block_width) const;
  Request CountBelow(const std::string& pit, int64_t end) const;
  Request Statistics() const;

 private:
  Request Probe(Json body, Json query, const std::string& pit) const;
  Request Search(Json body, const std::string& pit = "") const;
  std::string Preference() const;
  std::string KeepAlive() const;
  Json Hits(ReadPath path, Json query, int64_t size) const;
  Json Unpackable() const;
  Json SummaryLevel(size_t key) const;

  const IndexRead& read_;
  const Split& split_;
};

}  // namespace trawl::es
