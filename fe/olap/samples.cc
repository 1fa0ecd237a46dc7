#include "fe/olap/samples.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fe/olap/statistics.h"

namespace trawl::fe {
namespace {

constexpr int64_t kSampleRows = 1000;
constexpr std::chrono::seconds kTrustAfterChangeFor{30};

}  // namespace

std::shared_ptr<const Sample> Samples::Of(const OlapTableDef& table, std::set<olap::ColumnId> ids,
                                          const std::vector<Backend>& live) {
  Entry now{nullptr, table.schema->version, 0, 0, Clock::now()};
  ForEachTablet(table.partitions, [&](const TabletDef& tablet) {
    now.version = std::max(now.version, tablet.version);
    now.rows += tracker_.StatusOf(tablet).rows;
  });
  std::unique_lock lock(mutex_);
  const Entry& last = entries_[table.id];
  const bool is_of_schema = last.sample && last.schema_version == now.schema_version;
  if (is_of_schema && std::ranges::all_of(ids, [&](auto id) { return last.sample->columns.contains(id); }) &&
      std::abs(now.rows - last.rows) * 5 <= last.rows &&
      (last.version == now.version || now.taken < last.taken + kTrustAfterChangeFor)) {
    return last.sample;
  }
  if (is_of_schema) {
    for (const auto& [id, values] : last.sample->columns) ids.insert(id);
  }
  lock.unlock();

  now.sample = std::make_shared<const Sample>(Take(table, std::move(ids), now.rows, live));
  const std::shared_ptr<const Snapshot> snapshot = catalog_.snapshot();
  lock.lock();
  entries_[table.id] = now;
  std::erase_if(entries_, [&](const auto& entry) { return snapshot->olap_tables.Find(entry.first) == nullptr; });
  return now.sample;
}

Sample Samples::Take(const OlapTableDef& table, std::set<olap::ColumnId> ids, int64_t rows,
                     const std::vector<Backend>& live) const {
  const olap::Schema& schema = *table.schema;
  if (!schema.key.empty()) ids.insert(schema.key[0]);
  for (const olap::IndexDef& index : schema.indexes) ids.insert(index.columns.begin(), index.columns.end());
  olap::Shape shape;
  for (const olap::ColumnId id : ids) shape.fields.push_back(olap::FieldOf(schema, id));

  struct Share {
    std::vector<int64_t> tablets;
    int64_t rows = 0;
  };
  std::map<const Backend*, Share> shares;
  ForEachTablet(table.partitions, [&](const TabletDef& tablet) {
    const std::vector<const Backend*> current = tracker_.Current(tablet, live);
    if (current.empty() || rows == 0) return;
    shares[current[0]].tablets.push_back(tablet.id);
    shares[current[0]].rows += tracker_.StatusOf(tablet).rows;
  });
  BatchBuilder all(shape.types());
  for (const auto& [backend, share] : shares) {
    const auto wanted = static_cast<int>(std::min(kSampleRows * share.rows / rows + 1, kSampleRows));
    all.Append(client_.Sample(backend->control_address(), share.tablets, shape.fields, wanted));
  }
  const Batch batch = all.Finish();
  Sample sample{{}, batch.rows, rows};
  for (size_t i = 0; i < shape.fields.size(); ++i) {
    sample.columns[shape.fields[i].id] = batch.columns[i];
    sample.distinct[shape.fields[i].id] = EstimateDistinct(batch.columns[i], static_cast<double>(rows));
  }
  return sample;
}

}  // namespace trawl::fe
