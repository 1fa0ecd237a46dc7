#include "fe/olap/olap_table.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/text.h"
#include "fe/olap/index_choice.h"
#include "fe/olap/pruning.h"
#include "fe/olap/statistics.h"

namespace trawl::fe {
namespace {

// By their ids, from -1 down. No user's column may begin so.
constexpr std::array<std::string_view, 4> kHiddenNames = {"$transaction", "$ordinal", "", "$tablet"};

// For fewer rows, one driver on few backends is quickest.
constexpr double kFewRows = 20'000;

void DescribeBuckets(const OlapTableDef& table, const olap::Scan& scan, ScanPlan& plan) {
  std::vector<size_t> outputs;
  for (const olap::ColumnId id : table.distribution.bucket_columns) {
    const auto found = std::ranges::find(scan.outputs, id, [&](size_t column) { return scan.fields[column].id; });
    if (found == scan.outputs.end()) return;
    outputs.push_back(found - scan.outputs.begin());
  }
  if (outputs.empty() || !std::ranges::all_of(table.partitions, [&](const PartitionPtr& partition) {
        return partition->tablets.size() == table.buckets;
      }))
    return;
  std::vector<int64_t> backends(table.buckets);
  for (auto& [backend, share] : plan.shares) {
    std::ranges::stable_sort(share.tablets, {}, &olap::TabletVersion::bucket);
    for (const olap::TabletVersion& tablet : share.tablets) {
      if (const int64_t other = std::exchange(backends[tablet.bucket], backend); other != 0 && other != backend) return;
    }
  }
  plan.bucket_outputs = std::move(outputs);
  plan.bucket_backends = std::move(backends);
}

}  // namespace

OlapTable::OlapTable(std::string name, OlapTablePtr table, std::vector<Backend> live, bool uses_indexes,
                     ReplicaTracker& tracker, Samples& samples)
    : name_(std::move(name)),
      table_(std::move(table)),
      live_(std::move(live)),
      uses_indexes_(uses_indexes),
      tracker_(tracker),
      samples_(samples),
      columns_(table_->schema->definitions()) {}

std::string OlapTable::NameOf(const olap::Schema& schema, olap::ColumnId id) {
  return id < 0 ? std::string(kHiddenNames.at(-id - 1)) : schema.Column(id).def.name;
}

std::optional<olap::ColumnId> OlapTable::IdOf(const std::string& name) const {
  if (const olap::TableColumn* column = table_->schema->Find(name)) return column->id;
  const auto* hidden = std::ranges::find(kHiddenNames, name);
  return hidden != kHiddenNames.end() && !name.empty() ? std::optional(kHiddenNames.begin() - hidden - 1)
                                                       : std::nullopt;
}

std::optional<ColumnDef> OlapTable::FindColumn(const std::string& name) const {
  const std::optional<olap::ColumnId> id = IdOf(name);
  if (!id) return std::nullopt;
  return *id < 0 ? ColumnDef{name, kBigInt} : table_->schema->Column(*id).def;
}

// The first replica is read if it can be, so that the others' caches hold other tablets.
const Backend& OlapTable::ReplicaToRead(const TabletDef& tablet, const ScanPlan& so_far) const {
  std::vector<const Backend*> current = tracker_.Current(tablet, live_);
  if (current.empty()) {
    tracker_.RefreshAll();
    current = tracker_.Current(tablet, live_);
  }
  if (current.empty()) {
    Fail(ErrorCode::kBackendLost,
         "Table '{}' cannot be read: no live backend has all of tablet {}; see SHOW TABLETS FROM {}", name_, tablet.id,
         name_);
  }
  const auto in_use =
      std::ranges::find_if(current, [&](const Backend* one) { return so_far.shares.contains(one->id); });
  return so_far.gives_few_rows && in_use != current.end() ? **in_use : *current[0];
}

olap::Scan OlapTable::ScanFor(const ScanRequest& request) const {
  const olap::Schema& schema = *table_->schema;
  olap::Scan scan{{}, request.conjuncts, request.outputs, schema.key.empty() ? 0 : schema.key[0]};
  scan.table = name_;
  for (const ColumnDef& column : request.columns)
    scan.fields.push_back(olap::FieldOf(schema, IdOf(column.name).value_or(0)));
  return scan;
}

TableEstimate OlapTable::Estimate(const ScanRequest& request) const {
  const olap::Scan scan = ScanFor(request);
  std::vector<olap::ColumnId> ids(scan.fields.size());
  std::ranges::transform(scan.fields, ids.begin(), &olap::Field::id);
  const std::shared_ptr<const Sample> sample = samples_.Of(*table_, {ids.begin(), ids.end()}, live_);
  const auto all_rows = static_cast<double>(sample->table_rows);
  // What no row of the sample passes is taken to pass half of one.
  const double passing = std::max(static_cast<double>(CountPassing(scan, ids, *sample).value_or(sample->rows)), 0.5);
  TableEstimate estimate{all_rows * passing / std::max(static_cast<double>(sample->rows), 1.0), all_rows};
  for (const size_t output : scan.outputs) estimate.distinct.push_back(sample->distinct.at(ids[output]));
  return estimate;
}

ScanPlan OlapTable::PlanScan(const ScanRequest& request) const {
  const olap::Schema& schema = *table_->schema;
  olap::Scan scan = ScanFor(request);
  if (!scan.conjuncts.empty()) {
    const auto sql = [&](const ExprPtr& conjunct) {
      return ToShortSql(*conjunct, [&](size_t column) { return request.columns[column].name; });
    };
    scan.notes.push_back("PREDICATES: " + JoinWith(scan.conjuncts, ", ", sql));
  }

  const PrunedTablets pruned = PruneTablets(*table_, scan);
  size_t all_tablets = 0;
  for (const PartitionPtr& partition : table_->partitions) all_tablets += partition->tablets.size();
  scan.notes.push_back(fmt::format("partitions={}/{} tablets={}/{}", pruned.partitions, table_->partitions.size(),
                                   pruned.tablets.size(), all_tablets));

  std::shared_ptr<const Sample> sample;
  const auto get_sample = [&]() -> const Sample& {
    return *(sample ? sample : sample = samples_.Of(*table_, {}, live_));
  };
  const IndexChoice choice =
      uses_indexes_ && !pruned.tablets.empty() ? ChooseIndex(schema, scan, get_sample) : IndexChoice();
  if (choice.index != nullptr) {
    scan.index = choice.index->id;
    scan.index_columns = choice.index->held_columns();
    scan.notes.push_back(fmt::format("INDEX LOOKUP: {} ({}), about {:.1f}% of the rows", choice.index->name,
                                     choice.covers ? "covering" : "then fetch", 100 * choice.selectivity));
  }

  double rows = 0;
  for (const TabletDef* tablet : pruned.tablets)
    rows += static_cast<double>(tracker_.StatusOf(*tablet).rows) * choice.selectivity;
  ScanPlan plan{.gives_few_rows = rows < kFewRows};
  std::map<int64_t, size_t> buckets;  // by tablet
  for (const PartitionPtr& partition : table_->partitions) {
    for (size_t bucket = 0; bucket < partition->tablets.size(); ++bucket)
      buckets[partition->tablets[bucket].id] = bucket;
  }
  for (const TabletDef* tablet : pruned.tablets) {
    const Backend& backend = ReplicaToRead(*tablet, plan);
    ScanPlan::Share& share = plan.shares[backend.id];

    share.tablets.push_back({tablet->id, tablet->version, buckets.at(tablet->id)});
  }
  for (const Backend& backend : live_) {
    if (plan.shares.contains(backend.id) && !plan.gives_few_rows)
      plan.shares[backend.id].drivers = backend.DriversAmong(plan.shares.size());
  }
  DescribeBuckets(*table_, scan, plan);
  plan.step = plan::OlapScan{std::make_shared<const olap::Scan>(std::move(scan))};
  return plan;
}

}  // namespace trawl::fe
