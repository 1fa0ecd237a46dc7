#include "fe/es/vetting.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/es/dsl.h"
#include "fe/es/asker.h"

namespace trawl::fe {
namespace {

using es::Json;

constexpr size_t kRequestsAtOnce = 8;
constexpr int64_t kMaxPageRows = 10'000;
// A request costs about as much as this many documents.
constexpr int64_t kRequestCost = 200;

// The documents that may have a string which the index lacks. Where a document has only one value, the index lacks
// it if it lacks the field. Otherwise only doc values can tell.
Json SearchForUnindexed(es::Field field, bool is_array) {
  field.is_complete = true;  // which is for Completeness to show
  Json search = {{"query", es::Suspects(field).value()}, {"_source", Json::array({field.source_path})}};
  if (is_array || field.has_added_values) {
    search["query"] = es::HasValue(field).value_or(es::MatchAll());
    search["docvalue_fields"] = Json::array({{{"field", field.indexed_as}}});
  }
  return search;
}

}  // namespace

bool VettingBudget::HasAnyLeft() {
  // Half as many again, so that a query which matches everything can finish.
  if (left_ <= 0 && count_matches_) left_ += std::exchange(count_matches_, nullptr)() * 3 / 2;
  return left_ > 0;
}

struct Vetting::Job {
  Job(Key where, const Record& known, ShardSweep::Subject subject, const Inspector& inspect)
      : key(std::move(where)),
        remembered(known.progress),
        findings(known.findings),
        sweep(std::move(subject), known.progress, std::bind_front(inspect, std::ref(findings))) {}
  Job(const Job&) = delete;

  const Key key;
  SweepProgress remembered;  // as this job last saw its record
  Findings findings;
  ShardSweep sweep;
};

void Vetting::VetLengths(const Asker& asker, const std::vector<Question>& questions,
                         const std::vector<ColumnDef>& columns, VettingBudget& budget) {
  std::deque<Job> jobs;
  std::vector<std::pair<es::Field*, std::vector<const Job*>>> asked;
  for (const Question& question : questions) {
    for (const size_t column : question.columns) {
      es::Field& field = question.scan->fields[column];
      const Json search = SearchForUnindexed(field, columns[column].type.is_array());
      const auto inspect = [&field](Findings& findings, std::string_view source, std::string_view fields) {
        findings.NoteUnindexed(source, field.source_path, fields);
      };
      asked.emplace_back(&field, AddJobs(question, search.dump(), search, inspect, jobs));
    }
  }
  Run(asker, jobs, budget);
  for (const auto& [field, shards] : asked) {
    const std::optional<Verdict> verdict = VerdictOf(shards);
    if (!verdict) continue;
    const int64_t shortest = verdict->findings.shortest_unindexed();
    const bool mapping_explains_it = field->ignore_above >= 0 ? shortest > field->ignore_above : shortest == INT64_MAX;
    field->indexed_length = mapping_explains_it ? field->ignore_above : std::max<int64_t>(shortest - 1, 0);
  }
}

void Vetting::VetArrays(const Asker& asker, const std::vector<Question>& questions, VettingBudget& budget) {
  const auto inspect = [](Findings& findings, std::string_view source, std::string_view) {
    findings.NoteArrays(source);
  };
  std::deque<Job> jobs;
  std::vector<std::vector<const Job*>> asked;
  asked.reserve(questions.size());
  for (const Question& question : questions)
    asked.push_back(AddJobs(question, "arrays", {{"query", es::MatchAll()}}, inspect, jobs));
  Run(asker, jobs, budget);
  for (size_t i = 0; i < questions.size(); ++i) {
    const std::optional<Verdict> verdict = VerdictOf(asked[i]);
    if (!verdict) continue;
    questions[i].scan->vetted_below = verdict->read_below;
    for (const size_t column : questions[i].columns) {
      es::Field& field = questions[i].scan->fields[column];
      field.is_vetted = !verdict->findings.HasArrayAt(field.source_path);
    }
  }
}

std::vector<const Vetting::Job*> Vetting::AddJobs(const Question& question, const std::string& topic,
                                                  const Json& search, const Inspector& inspect, std::deque<Job>& jobs) {
  const Layout::Index& index = *question.index;
  if (index.definition->uuid.empty()) return {};  // nothing would show that the index was made anew
  const Json scope = index.may_be_named ? es::MatchAll() : es::OnField("term", "_index", index.name);
  const int64_t max_rows = std::min(index.definition->max_result_window, kMaxPageRows);
  std::vector<const Job*> added;
  const std::lock_guard lock(mutex_);
  for (const Layout::Shard& shard : index.shards) {
    const Key key{index.Identity(), topic, shard.number};
    added.push_back(
        &jobs.emplace_back(key, records_[key],
                           ShardSweep::Subject{question.scan->target, shard.number, scope, search, max_rows}, inspect));
  }
  return added;
}

void Vetting::Run(const Asker& asker, std::deque<Job>& jobs, VettingBudget& budget) {
  struct Asked {
    Job* job;
    ShardSweep::Step step;
    Future<es::HttpReply> reply;
  };
  std::deque<Job*> waiting;
  for (Job& job : jobs) waiting.push_back(&job);
  std::deque<Asked> asking;
  while (true) {
    while (!waiting.empty() && asking.size() < kRequestsAtOnce) {
      ShardSweep& sweep = waiting.front()->sweep;
      const bool may_read = !sweep.is_behind() || budget.HasAnyLeft();
      if (!may_read && !asking.empty()) break;  // the replies may give some back
      if (const std::optional<ShardSweep::Step> step = sweep.Next(may_read)) {
        budget.Spend(step->rows);
        asking.push_back({waiting.front(), *step, asker.Send(step->request)});
      } else {
        waiting.pop_front();
      }
    }
    if (asking.empty()) return;
    const Asked asked = std::move(asking.front());
    asking.pop_front();
    const int64_t documents = asked.job->sweep.Receive(asked.step, asker.Await(asked.reply), asker.client());
    if (asked.step.page) budget.Spend(std::max(documents, kRequestCost) - asked.step.rows);
    Remember(*asked.job);
    waiting.push_front(asked.job);
  }
}

void Vetting::Remember(Job& job) {
  const SweepProgress& progress = job.sweep.progress();
  const std::lock_guard lock(mutex_);
  Record& record = records_[job.key];
  record.findings.Merge(job.findings);
  // Another query may have come further meanwhile.
  if (record.progress == job.remembered || record.progress.read_below < progress.read_below)
    record.progress = job.remembered = progress;
}

std::optional<Vetting::Verdict> Vetting::VerdictOf(const std::vector<const Job*>& shards) {
  if (shards.empty()) return std::nullopt;  // they are not known, and _seq_no means nothing across them
  Verdict verdict;
  verdict.read_below.resize(shards.back()->key.shard + 1);
  for (const Job* job : shards) {
    if (!job->sweep.is_finished()) return std::nullopt;
    verdict.findings.Merge(job->findings);
    verdict.read_below[job->key.shard] = job->sweep.progress().read_below;
  }
  return verdict;
}

void Vetting::KeepOnly(const Layout& layout) {
  const std::set<std::string> identities = layout.Identities();
  const std::lock_guard lock(mutex_);
  std::erase_if(records_, [&](const auto& entry) { return !identities.contains(entry.first.index); });
}

void Vetting::ForgetFindings() {
  const std::lock_guard lock(mutex_);
  std::erase_if(records_, [](const auto& entry) { return !entry.second.findings.empty(); });
}

}  // namespace trawl::fe
