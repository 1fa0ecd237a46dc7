#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <map>
#include <optional>

#include "core/es/seq_no_pager.h"

namespace trawl::fe {

// How far a sweep has come. A later one goes on from there.
struct SweepProgress {
  int64_t read_below = 0;  // a _seq_no
  int64_t end = 0;         // past the greatest _seq_no that the shard had at the last survey
  // The count and the sum of the last _seq_nos before `end`. Concurrent writes can become searchable out of order, and
  // then this changes.
  std::pair<int64_t, double> recent;
  int64_t page_rows = 100;

  bool operator==(const SweepProgress&) const = default;
};

// Shows a visitor some documents of one live shard, in ranges of _seq_no. As every write takes a new _seq_no, what has
// been read need never be read again. It makes requests and takes replies, but sends nothing.
class ShardSweep {
 public:
  struct Subject {
    std::string target;
    int shard;
    es::Json scope;   // a query for the index's documents among the target's
    es::Json search;  // the query for those to visit, and what to fetch of them
    int64_t max_rows;
  };
  // Takes the `_source` and the `fields` of a hit, as compact JSON; either may be empty.
  using Visitor = std::function<void(std::string_view source, std::string_view fields)>;

  struct Step {
    es::Request request;
    std::optional<es::SeqNoPage> page;  // none for a survey
    int64_t rows = 0;                   // the most that it can return
  };

  ShardSweep(Subject subject, SweepProgress progress, Visitor visit);

  // Nothing if it has ended, or must first receive a reply. Unless `may_read`, it makes no step but a survey.
  std::optional<Step> Next(bool may_read);
  // Returns how many documents the reply held. After a reply that is an error, the sweep ends unfinished.
  int64_t Receive(const Step& step, const es::HttpReply& reply, const es::Client& client);

  const SweepProgress& progress() const { return progress_; }
  // Whether a page is all that it waits for.
  bool is_behind() const { return !has_failed_ && progress_.read_below < progress_.end; }
  // Whether every document that was searchable when it began has been visited.
  bool is_finished() const { return !has_failed_ && is_surveyed_ && !is_behind(); }

 private:
  es::Request Search(es::Json body, es::Json query) const;
  es::Request Survey() const;
  void ReceiveSurvey(const es::Json& reply);
  int64_t ReceivePage(es::SeqNoPage page, const es::HttpReply& reply, const es::Client& client);

  const Subject subject_;
  SweepProgress progress_;
  const Visitor visit_;
  std::optional<int64_t> next_end_;  // found by one survey, for the next to take `recent` at
  bool is_surveyed_ = false;
  bool has_failed_ = false;
  std::optional<es::SeqNoPager> pager_;
  std::map<int64_t, int64_t> read_ahead_;  // the ends of the pages that were read out of turn, by their beginnings
  int in_flight_ = 0;
  int max_in_flight_ = 1;
};

}  // namespace trawl::fe
