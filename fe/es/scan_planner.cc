#include "fe/es/scan_planner.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "core/es/index_read.h"
#include "core/expr/build.h"
#include "fe/es/asker.h"
#include "fe/es/cache_choice.h"
#include "fe/es/estimate.h"
#include "fe/es/path_cost.h"
#include "fe/es/splits.h"
#include "fe/es/summary_planner.h"
#include "fe/es/way_choice.h"

namespace trawl::fe {
namespace {

using es::ReadPath;
using es::Shortcut;

constexpr std::chrono::milliseconds kPatienceForCompleteness{1000};
constexpr int64_t kMaxFirstRows = 10'000;
constexpr size_t kMaxIndicesCountedUnasked = 16;
// Past this many groups in the estimate's sample, a packed scan is cheaper than the server's buckets.
constexpr double kMaxSampledGroups = 3000;

class EsScanPlanner {
 public:
  EsScanPlanner(const EsTableState& table, const ScanRequest& request)
      : table_(table),
        request_(request),
        asker_(table.MakeAsker()),
        facts_(table.cluster->Facts(asker_)),
        vetting_budget_([this] { return DocumentsToRead(); }) {}

  ScanPlan Plan() {
    if (table_.layout->has_lost_shard) {
      Fail(ErrorCode::kSourceLost, "A shard of index '{}' has no active copy, so any result would be partial",
           table_.index->expression());
    }
    Describe();
    std::set<size_t> filtered;
    CollectColumns(scan_.conjuncts, filtered);
    if (!scan_.pushes_filters) filtered.clear();
    EstablishCompleteness(filtered);
    DropIndicesWithoutMatch();
    // Vetting narrows the filter, but costs requests for each shard, so it is done between two rounds of dropping.
    const std::set<size_t> pushable = PushableOnceVetted();
    if (VetLengths(pushable, true)) {
      estimate_.reset();
      DropIndicesWithoutMatch();
    }
    std::set<size_t> unfiltered = ColumnsForDocValues();
    EstablishCompleteness(unfiltered);
    unfiltered.merge(filtered);
    std::erase_if(unfiltered, [&](size_t column) { return pushable.contains(column); });
    laid_out_.resize(scan_.indices.size());
    if (table_.settings.scan_budget) table_.settings.scan_budget->Spend(DocumentsToScan(), table_.name);
    if (!WantsCache() || !TryToUseCache(table_, laid_out_, scan_)) {
      VetLengths(unfiltered, false);
      ChooseWays();
    }

    plan_.shares = MakeSplits(*table_.layout, *facts_, scan_, table_.settings.backends);
    plan_.step = plan::EsScan{std::make_shared<const es::Scan>(std::move(scan_))};
    return std::move(plan_);
  }

  double CountRows() {
    Describe();
    std::set<size_t> filtered;
    CollectColumns(scan_.conjuncts, filtered);
    if (scan_.pushes_filters) EstablishCompleteness(filtered);
    return static_cast<double>(CountMatches(asker_, scan_));
  }

  // Of a request with no filter.
  TableEstimate Measure() {
    const double rows = CountRows();
    return {rows, rows, GuessDistinct(asker_, scan_, table_.index->expression(), rows)};
  }

 private:
  bool TakesShortcuts() const {
    return table_.settings.pushes_down && table_.settings.forced_path.value_or(ReadPath::kSource) == ReadPath::kSource;
  }

  int64_t DocumentsToRead() const {
    const auto matches = static_cast<uint64_t>(CountMatches(asker_, scan_));
    return static_cast<int64_t>(request_.order.empty() ? std::min(matches, request_.limit) : matches);
  }

  // The server looks at every match, unless it alone can tell when a LIMIT has been reached.
  int64_t DocumentsToScan() const {
    const auto is_exact = [&](const es::IndexScan& index) {
      return es::TranslateFilter(scan_, index).weakest == es::Pushdown::kExact;
    };
    const auto matches = static_cast<uint64_t>(CountMatches(asker_, scan_, true));
    const bool ends_early = request_.order.empty() && std::ranges::all_of(scan_.indices, is_exact);
    return static_cast<int64_t>(ends_early ? std::min(matches, request_.limit) : matches);
  }

  bool WantsCache() {
    if (table_.settings.cache_use == CacheUse::kNever || table_.settings.backends.empty() ||
        !IsCacheable(table_, scan_, laid_out_))
      return false;
    if (table_.settings.cache_use == CacheUse::kWhereExact) return true;
    const es::IndexRead read(scan_, scan_.indices.back());
    const bool only_counts = summary_ && request_.outputs.empty() && read.filter().weakest == es::Pushdown::kExact;
    if (only_counts || read.Allows(Shortcut::kFirstRows)) return false;
    CacheCandidate candidate{scan_, laid_out_};
    if (std::ranges::any_of(read.filter().pushdown,
                            [](es::Pushdown pushdown) { return pushdown != es::Pushdown::kResidual; }))
      candidate.documents_read = CountQuickly();
    if (request_.order.empty() && request_.limit != kNoLimit && read.filter().weakest == es::Pushdown::kExact)
      candidate.documents_read =
          std::min(candidate.documents_read.value_or(HUGE_VAL), static_cast<double>(request_.limit));
    if (candidate.documents_read.value_or(HUGE_VAL) * 2 < kCountedPerShard) return false;
    candidate.is_summarized = summary_ && read.filter().weakest <= es::Pushdown::kExactButForSuspects;
    return IsWorthCaching(table_, candidate);
  }

  // A scan for rows needs the estimate in any case, and that is exact for few matches.
  double CountQuickly() {
    if (!summary_ || estimate_) {
      const std::vector<std::optional<int64_t>>& matches = GetEstimate().matches;
      double total = 0;
      for (const std::optional<int64_t>& count : matches)
        total += static_cast<double>(count.value_or(kCountedPerShard));
      if (total < kCountedPerShard) return total;
    }
    return static_cast<double>(CountMatches(asker_, scan_));
  }

  void Describe() {
    const EsOptions& options = table_.options;
    scan_ = {table_.name,
             options.connection,
             facts_->server,
             options.time_zone.empty() ? table_.settings.time_zone : options.time_zone,
             table_.settings.pushes_down,
             options.pushes_like,
             request_.columns,
             request_.conjuncts};
    scan_.has_frozen_index = table_.layout->has_frozen_index();
    for (const size_t column : request_.outputs) {
      scan_.outputs.push_back(MakeColumn(column, scan_.columns[column].type));
      plan_.outputs.push_back(scan_.columns[column]);
    }
    if (request_.limit <= kMaxFirstRows && TakesShortcuts()) {
      scan_.order = request_.order;
      scan_.limit = static_cast<int64_t>(request_.limit);
    }
    if (request_.aggregate && TakesShortcuts() && !table_.settings.forced_path) {
      summary_ = PlanSummary(*request_.aggregate, scan_.columns, scan_.time_zone);
    }
    // Tools ask for a table's columns with LIMIT 0, or a WHERE that is never true.
    if (request_.limit == 0 || std::ranges::any_of(scan_.conjuncts, &Expr::is_literal)) return;
    for (const Layout::Index& index : table_.layout->indices) {
      es::IndexScan& read = scan_.indices.emplace_back(
          es::IndexScan{index.name, index.may_be_named ? index.name : table_.index->expression(), index.alias_filter,
                        index.has_unknown_filter});
      for (const ColumnDef& column : scan_.columns) read.fields.push_back(table_.FieldOf(column.name, index));
      read.max_result_window = index.definition->max_result_window;
      read.max_terms = index.definition->max_terms;
      read.hides_vectors = index.definition->may_hide_vectors || facts_->server.hides_vectors();
      laid_out_.push_back(&index);
    }
  }

  void EstablishCompleteness(const std::set<size_t>& columns) {
    if (columns.empty()) return;
    std::vector<Completeness::Question> questions;
    for (size_t i = 0; i < scan_.indices.size(); ++i) {
      questions.push_back({laid_out_[i]});
      for (const size_t column : columns) questions.back().fields.push_back(&scan_.indices[i].fields[column]);
    }
    table_.index->completeness().Establish(asker_, table_.index->expression(), questions, kPatienceForCompleteness);
  }

  // The columns of the tests that the server could take, if vetting found nothing.
  std::set<size_t> PushableOnceVetted() const {
    std::set<size_t> columns;
    const auto is_trusted = [](const es::Field& field) { return field.indexed_length == field.ignore_above; };
    for (const es::IndexScan& index : scan_.indices) {
      if (!scan_.pushes_filters || std::ranges::all_of(index.fields, is_trusted)) continue;
      es::IndexScan vetted = index;
      for (es::Field& field : vetted.fields) field.indexed_length = field.ignore_above;
      const std::vector<es::Pushdown> pushdown = es::TranslateFilter(scan_, vetted).pushdown;
      for (size_t i = 0; i < pushdown.size(); ++i) {
        if (pushdown[i] != es::Pushdown::kResidual) CollectColumns(*scan_.conjuncts[i], columns);
      }
    }
    return columns;
  }

  // Returns whether there was anything to vet.
  bool VetLengths(const std::set<size_t>& columns, bool are_filtered) {
    std::vector<Vetting::Question> questions;
    for (size_t i = 0; i < scan_.indices.size(); ++i) {
      Vetting::Question question{laid_out_[i], &scan_.indices[i]};
      for (const size_t column : columns) {
        const es::Field& field = scan_.indices[i].fields[column];
        // Under any limit at all, the same documents are suspects. Only a filter cares what the limit is.
        const bool matters =
            are_filtered || (field.ignore_above < 0 && field.DocValuesGive(scan_.columns[column].type));
        if (matters && field.indexed_length != field.ignore_above) question.columns.push_back(column);
      }
      if (!question.columns.empty()) questions.push_back(std::move(question));
    }
    table_.index->vetting().VetLengths(asker_, questions, scan_.columns, vetting_budget_);
    return !questions.empty();
  }

  void ChooseWay(size_t position) {
    // Behind a shortcut the path is seldom taken, and not worth a request.
    const auto estimate = [&](bool is_needed) { return is_needed || estimate_ ? &GetEstimate() : nullptr; };
    fe::ChooseWay(table_, laid_out_, estimate, position, scan_);
  }

  // Plans as if every field were vetted, and then vets only where that plan relies on it.
  void ChooseWays() {
    AssumeVetted(true);
    OfferSummary();
    std::vector<Vetting::Question> questions;
    for (size_t i = 0; i < scan_.indices.size(); ++i) {
      ChooseWay(i);
      es::IndexScan& index = scan_.indices[i];
      const auto is_doubted = [&](size_t column) { return index.fields[column].may_hide_values; };
      std::vector<size_t> columns = es::IndexRead(scan_, index).fetched_columns();
      std::erase_if(columns, std::not_fn(is_doubted));
      const bool relies_on_it = index.shortcut == Shortcut::kSummary
                                    ? std::ranges::any_of(request_.outputs, is_doubted)
                                    : index.shortcut == Shortcut::kNone && index.path == ReadPath::kPacked;
      if (relies_on_it && !columns.empty()) questions.push_back({laid_out_[i], &index, std::move(columns)});
    }
    if (!AssumeVetted(false)) return;
    table_.index->vetting().VetArrays(asker_, questions, vetting_budget_);
    for (size_t i = 0; i < scan_.indices.size(); ++i) ChooseWay(i);
  }

  // Returns whether any field needs it.
  bool AssumeVetted(bool is_vetted) {
    bool is_needed = false;
    for (es::IndexScan& index : scan_.indices) {
      for (es::Field& field : index.fields) {
        field.is_vetted = is_vetted;
        is_needed |= field.may_hide_values;
      }
    }
    return is_needed;
  }

  // The outputs that might be taken from doc values. If any output has none, _source is read anyway.
  std::set<size_t> ColumnsForDocValues() const {
    std::set<size_t> columns;
    for (const SortKey& key : scan_.order) columns.insert(key.column);
    const auto has_doc_values = [&](const es::IndexScan& index) {
      return std::ranges::all_of(request_.outputs, [&](size_t column) {
        return index.fields[column].has_doc_values || index.fields[column].is_uniform();
      });
    };
    const bool may_read_them = scan_.limit == 0 && std::ssize(request_.outputs) <= table_.options.max_doc_value_fields;
    if (may_read_them && std::ranges::any_of(scan_.indices, has_doc_values))
      columns.insert(request_.outputs.begin(), request_.outputs.end());
    return columns;
  }

  const Estimate& GetEstimate() {
    if (!estimate_)
      estimate_ = EstimateScan(asker_, scan_, table_.index->expression(), summary_ ? &summary_->summary : nullptr);
    return *estimate_;
  }

  void DropIndicesWithoutMatch() {
    // An estimate costs a request, so it is made only if it can drop indices or sway a choice.
    if (scan_.indices.size() <= 1 || scan_.conjuncts.empty()) return;
    const auto tests_nothing = [&](const es::IndexScan& index) {
      return es::TranslateFilter(scan_, index).query == es::MatchAll();
    };
    if (std::ranges::all_of(scan_.indices, tests_nothing)) return;
    // It would be the same search as the count, of the same shards.
    if (summary_ && request_.outputs.empty() && scan_.indices.size() <= kMaxIndicesCountedUnasked) return;
    const std::vector<std::optional<int64_t>> matches = GetEstimate().matches;
    size_t kept = 0;
    for (size_t i = 0; i < matches.size(); ++i) {
      if (matches[i] == 0) continue;
      std::swap(scan_.indices[kept], scan_.indices[i]);
      laid_out_[kept] = laid_out_[i];
      estimate_->matches[kept++] = matches[i];
    }
    scan_.indices.resize(kept);
  }

  void OfferSummary() {
    if (!summary_) return;
    es::Scan summarized = scan_;
    summarized.summary = summary_->summary;
    summarized.outputs = summary_->outputs;
    const auto takes_it = [&](const es::IndexScan& index) {
      return es::IndexRead(summarized, index).Allows(Shortcut::kSummary);
    };
    if (!std::ranges::any_of(summarized.indices, takes_it)) return;
    if (!summary_->summary.keys.empty() && GetEstimate().groups > kMaxSampledGroups) return;
    scan_ = std::move(summarized);
    plan_.outputs = summary_->columns;
    plan_.aggregate = summary_->remainder;
  }

  const EsTableState& table_;
  const ScanRequest& request_;
  const Asker asker_;
  const std::shared_ptr<const ClusterFacts> facts_;
  VettingBudget vetting_budget_;
  es::Scan scan_;
  std::vector<const Layout::Index*> laid_out_;  // for each of scan_'s indices
  std::optional<SummaryPlan> summary_;
  std::optional<Estimate> estimate_;
  ScanPlan plan_;
};

}  // namespace

TableEstimate EstimateEsScan(const EsTableState& table, const ScanRequest& request) {
  TableEstimate estimate = EsScanPlanner(table, {request.columns, {}, request.outputs}).Measure();
  if (!request.conjuncts.empty()) estimate.rows = EsScanPlanner(table, request).CountRows();
  return estimate;
}

ScanPlan PlanEsScan(const EsTableState& table, const ScanRequest& request) {
  return EsScanPlanner(table, request).Plan();
}

}  // namespace trawl::fe
