#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "core/es/scan.h"
#include "fe/es/findings.h"
#include "fe/es/layout.h"
#include "fe/es/shard_sweep.h"

namespace trawl::fe {

// How many documents a query may read for vetting: a few, and past those about as many as it matches.
class VettingBudget {
 public:
  // `count_matches` is called at most once, when the few are spent.
  explicit VettingBudget(std::function<int64_t()> count_matches) : count_matches_(std::move(count_matches)) {}

  void Spend(int64_t documents) { left_ -= documents; }
  bool HasAnyLeft();

 private:
  std::function<int64_t()> count_matches_;
  int64_t left_ = 20'000;
};

// `ignore_above` leaves long strings out of a keyword's index, and no metadata says what it was in the past, nor which
// arrays it cut short. This reads each document once to find out, and remembers how far it has come in each shard.
// A field that it cannot finish within the budget is left as it is, in doubt. Thread-safe.
class Vetting {
 public:
  struct Question {
    const Layout::Index* index;
    es::IndexScan* scan;
    std::vector<size_t> columns;
  };

  // Raises `indexed_length`, from 0, to what the documents show.
  void VetLengths(const Asker& asker, const std::vector<Question>& questions, const std::vector<ColumnDef>& columns,
                  VettingBudget& budget);
  // Sets `is_vetted` and `vetted_below`.
  void VetArrays(const Asker& asker, const std::vector<Question>& questions, VettingBudget& budget);

  // Forgets the indices that are not in `layout`.
  void KeepOnly(const Layout& layout);
  // Forgets the shards in which something was found, as those documents may have been rewritten since.
  void ForgetFindings();

 private:
  struct Record {
    SweepProgress progress;
    Findings findings;
  };
  struct Key {
    std::string index;
    std::string topic;
    int shard;
    auto operator<=>(const Key&) const = default;
  };
  using Inspector = std::function<void(Findings&, std::string_view source, std::string_view fields)>;
  struct Job;
  // What was found in one index, if every shard was finished.
  struct Verdict {
    Findings findings;
    std::vector<int64_t> read_below;
  };

  std::vector<const Job*> AddJobs(const Question& question, const std::string& topic, const es::Json& search,
                                  const Inspector& inspect, std::deque<Job>& jobs);
  void Run(const Asker& asker, std::deque<Job>& jobs, VettingBudget& budget);
  void Remember(Job& job);
  static std::optional<Verdict> VerdictOf(const std::vector<const Job*>& shards);

  std::mutex mutex_;
  std::map<Key, Record> records_;  // guarded by mutex_
};

}  // namespace trawl::fe
