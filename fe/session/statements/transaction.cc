#include "fe/session/statements/transaction.h"

#include <algorithm>
#include <map>

#include "core/base/fault_point.h"
#include "fe/olap/schema_definition.h"

namespace trawl::fe {

std::pair<OlapTablePtr, Claim> LockTable(const TableName& name, const Services& services, const QueryState& query) {
  while (true) {
    const int64_t id = services.catalog.snapshot()->OlapTable(name)->id;
    Claim lock = services.olap.locks.Lock(id, query);
    OlapTablePtr table = services.catalog.snapshot()->OlapTable(name);
    if (table->id == id) return {std::move(table), std::move(lock)};  // or else the name has passed to another
  }
}

void ArrangeColumns(const olap::Schema& schema, const std::map<olap::ColumnId, size_t>& sources, size_t first_extra,
                    const SessionFacts& facts, logical::Plan& plan) {
  const std::vector<logical::ColumnId> inputs = plan.root->outputs();
  logical::Project project{{}, {{}}};
  const auto add = [&](const std::string& name, const ExprPtr& value) {
    project.outputs.push_back(plan.columns.Add({name, value->type}));
    project.projections[0].push_back(value);
  };
  for (const olap::TableColumn& column : schema.columns) {
    const auto source = sources.find(column.id);
    add(column.def.name,
        source != sources.end() ? plan.columns.Reference(inputs[source->second]) : DefaultOf(column, facts));
  }
  for (size_t i = first_extra; i < inputs.size(); ++i) add("", plan.columns.Reference(inputs[i]));
  plan.root = logical::MakeNode(std::move(project), std::move(plan.root));
}

Transaction::Transaction(const TableName& name, Options options, StatementEnvironment& environment,
                         const StatementCall& call)
    : name_(name), options_(std::move(options)), environment_(environment), call_(call), olap_(call.services.olap) {
  environment.Admit();
  int64_t id = call.services.catalog.snapshot()->OlapTable(name)->id;
  label_ = olap_.labels.Take(name.database, options_.label);
  if (options_.locks_early || options_.overwrites) {
    std::tie(table_, lock_) = LockTable(name, call.services, *environment.query());
    id = table_->id;
  }
  arrivals_ = olap_.arrivals.BeginWrite(id);
  table_ = call.services.catalog.snapshot()->OlapTable(id);
  if (options_.overwrites) staged_.replaced = table_->Partitions(options_.partitions);
}

Transaction::Transaction(const TableName& name, OlapTablePtr table, StatementEnvironment& environment,
                         const StatementCall& call)
    : name_(name), environment_(environment), call_(call), olap_(call.services.olap), table_(std::move(table)) {}

Transaction::~Transaction() {
  lock_.reset();
  if (lease_) olap_.committer.Discard(environment_.query()->id());
}

void Transaction::Stage(logical::Plan rows, olap::Write write, const Coordinator::Feeder& feed) {
  const std::vector<Backend>& live = environment_.backends();
  if (live.empty()) FailWithoutBackends();
  const double tolerance = write.deletes
                               ? 0
                               : options_.max_filter_ratio.value_or(
                                     call_.session.variables.Get("insert_max_filter_ratio")->value.floating());
  write.table = name_.table;
  write.schema = *table_->schema;
  write.distribution = table_->distribution;
  for (const PartitionPtr& partition : table_->Partitions(options_.partitions)) {
    olap::Write::Partition& target = write.partitions.emplace_back(olap::Write::Partition{partition->range});
    for (const TabletDef& tablet : partition->tablets) {
      const auto move = std::ranges::find_if(arrivals_.moves, [&](const ReplicaMove& one) {
        return one.Covers(tablet, target.tablets.size()) && std::ranges::count(tablet.backends, one.to) == 0;
      });
      target.tablets.push_back({tablet.id, tablet.backends, move != arrivals_.moves.end() ? move->to : 0});
    }
  }
  for (const Backend& backend : live) write.backends[backend.id] = backend.data_address();
  write.transaction = call_.services.catalog.NewIds(1);
  write.time_zone = environment_.facts().time_zone;
  write.tolerates_bad_rows = tolerance > 0;

  DistributedPlan plan = environment_.Distribute(rows, std::make_shared<const olap::Write>(std::move(write)));
  lease_ = call_.services.membership.KeepAlive(environment_.query()->id());
  olap::WriteReport report;
  const std::shared_ptr<Execution> ran = environment_.Run(
      std::move(plan), [&](const Batch& batch) { report.AddBatch(batch); }, feed);
  ran->rows = report.rows;
  call_.result.Wrote(report);
  if (static_cast<double>(report.bad_rows) > tolerance * static_cast<double>(report.bad_rows + report.rows)) {
    Fail(ErrorCode::kBadValue, "{} of {} rows are bad, which is more than the tolerance of {}. {}", report.bad_rows,
         report.bad_rows + report.rows, tolerance, report.first_problem);
  }
  staged_.segments = std::move(report.segments);
  FaultPoint("write.all_staged");
}

void Transaction::Commit() {
  if (!lock_) lock_ = olap_.locks.Lock(table_->id, *environment_.query());
  table_ = call_.services.catalog.snapshot()->OlapTable(table_->id);
  const PreparedVersion prepared = olap_.committer.Prepare(*table_, staged_, *environment_.query());
  FaultPoint("commit.before_log");
  call_.services.catalog.Publish(table_->id, prepared.version, prepared.tablets, name_.database, options_.label,
                                 environment_.term());
  FaultPoint("commit.logged");
  lease_.reset();
  call_.session.NoteWrite();
}

OlapTableDef Transaction::Prepare() {
  const PreparedVersion prepared = olap_.committer.Prepare(*table_, staged_, *environment_.query());
  lease_.reset();
  OlapTableDef table = *table_;
  table.Publish(prepared.tablets, prepared.version, std::time(nullptr));
  return table;
}

}  // namespace trawl::fe
