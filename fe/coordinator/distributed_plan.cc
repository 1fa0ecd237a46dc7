#include "fe/coordinator/distributed_plan.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/expr/build.h"

namespace trawl::fe {
namespace {

using Instance = PlacedFragment::Instance;
using logical::ColumnId;

constexpr int kMaxShuffleDrivers = 8;

// The top of a fragment that is still growing.
struct Open {
  plan::Node node;
  std::vector<ColumnId> layout;     // the id of each of the node's columns
  std::vector<Instance> instances;  // empty on the frontend
  bool is_gathered = false;         // in one driver on a backend

  bool has_few_rows = false;

  bool is_spread() const { return !instances.empty() && !is_gathered; }
  size_t PositionOf(ColumnId id) const { return std::ranges::find(layout, id) - layout.begin(); }

  ExprList ByPosition(ExprList exprs) const {
    std::unordered_map<ColumnId, size_t> positions;
    for (size_t i = 0; i < layout.size(); ++i) positions.emplace(layout[i], i);
    for (ExprPtr& expr : exprs) expr = RenumberColumns(expr, [&](ColumnId id) { return positions.at(id); });
    return exprs;
  }
};

class Fragmenter {
 public:
  Fragmenter(const logical::Columns& columns, const std::vector<Backend>& backends)
      : columns_(columns), backends_(backends) {}

  DistributedPlan Run(const logical::Node& root) && {
    plan_.root = Gather(Convert(root), {}).node;
    return std::move(plan_);
  }

  DistributedPlan Run(const logical::Node& root, std::shared_ptr<const olap::Write> write) && {
    gatherer_ = &backends_[write->transaction % backends_.size()];
    const std::vector<ColumnId> none;
    Open writer = Above(Convert(root), plan::Write{std::move(write)}, &none);
    int drivers = 0;
    for (Instance& instance : writer.instances)
      instance.assignment.first_driver = std::exchange(drivers, drivers + instance.assignment.drivers);
    writer.node.types = {kString};
    writer.is_gathered = false;
    gatherer_ = nullptr;
    plan_.root = Gather(std::move(writer), {}).node;
    return std::move(plan_);
  }

 private:
  // Where the rows are all in one place: on the frontend, unless they are to be written.
  Open Gathered(Open open) const {
    open.is_gathered = gatherer_ != nullptr;
    if (open.is_gathered) open.instances.push_back({*gatherer_});
    return open;
  }

  Open Convert(const logical::Node& node) {
    return std::visit(
        [&](const auto& step) { return Convert(step, node.inputs.empty() ? Open() : Convert(*node.inputs[0])); },
        node.step);
  }

  Open Leaf(plan::Step step, const std::vector<ColumnId>& layout) {
    Open leaf{{next_node_++, std::move(step)}, layout};
    for (const ColumnId id : layout) {
      leaf.node.types.push_back(columns_[id].type);
      leaf.node.names.push_back(columns_[id].name);
    }
    return leaf;
  }

  Open Above(Open input, plan::Step step, const std::vector<ColumnId>* layout = nullptr) {
    Open top = Leaf(std::move(step), layout != nullptr ? *layout : input.layout);
    top.node.inputs.push_back(std::move(input.node));
    top.instances = std::move(input.instances);
    top.is_gathered = input.is_gathered;
    top.has_few_rows = input.has_few_rows;
    return top;
  }

  Open Convert(const logical::Scan& scan, const Open&) {
    Open leaf = Leaf(scan.plan->step, scan.outputs);
    for (const Backend& backend : backends_) {
      if (!scan.plan->shares.contains(backend.id)) continue;
      const ScanPlan::Share& share = scan.plan->shares.at(backend.id);
      leaf.instances.push_back(
          {backend,
           {static_cast<int>(share.drivers), 1, {{leaf.node.id, share.splits}}, {{leaf.node.id, share.tablets}}}});
    }
    leaf.has_few_rows = scan.plan->gives_few_rows;
    if (leaf.is_spread()) return leaf;
    leaf.node.step = plan::Values();
    return Gathered(std::move(leaf));
  }

  Open Convert(const logical::Values& values, const Open&) {
    return Gathered(Leaf(plan::Values{values.rows}, values.outputs));
  }

  Open Convert(const logical::Filter& filter, Open input) {
    plan::Filter step{MakeAnd(input.ByPosition(filter.conjuncts))};
    return Above(std::move(input), std::move(step));
  }

  Open Convert(const logical::Project& project, Open input) {
    plan::Project step;
    for (const ExprList& projection : project.projections) step.projections.push_back(input.ByPosition(projection));
    return Above(std::move(input), std::move(step), &project.outputs);
  }

  Open Convert(const logical::Aggregate& aggregate, Open input) {
    AggregateSpec first{input.ByPosition(aggregate.keys), {}, input.is_spread()};
    for (const auto& call : aggregate.calls) first.calls.push_back({call.kind, input.ByPosition({call.argument})[0]});
    Open partial = Above(std::move(input), first, &aggregate.outputs);
    if (!partial.is_spread()) return partial;

    AggregateSpec merge;
    for (size_t i = 0; i < partial.node.types.size(); ++i) {
      ExprPtr column = MakeColumn(i, partial.node.types[i]);
      if (i < first.keys.size()) {
        merge.keys.push_back(std::move(column));
      } else {
        merge.calls.push_back({MergingAggregate(first.calls[i - first.keys.size()].kind), std::move(column)});
      }
    }
    return Above(merge.keys.empty() || partial.has_few_rows ? Gather(std::move(partial), {})
                                                            : Shuffle(std::move(partial), merge.keys.size()),
                 merge);
  }

  Open Convert(const logical::Sort& sort, Open input) {
    std::vector<SortKey> keys = sort.keys;
    for (SortKey& key : keys) key.column = input.PositionOf(key.column);
    return Gather(Above(std::move(input), plan::Sort{keys, sort.limit}), keys);
  }

  Open Convert(const logical::Limit& limit, Open input) {
    if (input.is_spread()) input = Gather(Above(std::move(input), plan::Limit{0, limit.reach()}), {});
    return Above(std::move(input), plan::Limit{limit.offset, limit.count});
  }

  // Ends the fragment, and returns the exchange node that reads it.
  Open Close(Open producer, plan::Output output, size_t shuffle_keys, const std::vector<SortKey>& order) {
    const int id = static_cast<int>(plan_.remote.size()) + 1;
    plan_.remote.push_back({{id, std::move(producer.node), output, shuffle_keys}, std::move(producer.instances)});
    return Leaf(plan::Exchange{id, order}, producer.layout);
  }

  // Brings the rows to one place. If there is an `order`, each driver's are already in it.
  Open Gather(Open input, const std::vector<SortKey>& order) {
    if (!input.is_spread()) return input;
    Open exchange =
        Gathered(Close(std::move(input), order.empty() ? plan::Output::kGather : plan::Output::kSorted, 0, order));
    plan::Assignment& consumer = exchange.is_gathered ? exchange.instances[0].assignment : plan_.root_assignment;
    PlacedFragment& producer = plan_.remote.back();
    for (Instance& instance : producer.instances) {
      instance.assignment.output_streams = order.empty() ? 1 : instance.assignment.drivers;
      for (int stream = 0; stream < instance.assignment.output_streams; ++stream) {
        consumer.inputs.push_back({instance.backend.data_address(), producer.fragment.id, stream, 0});
      }
    }
    return exchange;
  }

  // Spreads the rows over the drivers of all backends, by their first `keys` columns.
  Open Shuffle(Open input, size_t keys) {
    Open exchange = Close(std::move(input), plan::Output::kShuffle, keys, {});
    PlacedFragment& producer = plan_.remote.back();
    int stream = 0;
    for (const Backend& backend : backends_) {
      plan::Assignment assignment{std::min(backend.status.workers, kMaxShuffleDrivers)};
      for (int driver = 0; driver < assignment.drivers; ++driver, ++stream) {
        for (const Instance& from : producer.instances)
          assignment.inputs.push_back({from.backend.data_address(), producer.fragment.id, stream, driver});
      }
      exchange.instances.push_back({backend, std::move(assignment)});
    }
    for (Instance& instance : producer.instances) instance.assignment.output_streams = stream;
    return exchange;
  }

  const logical::Columns& columns_;
  const std::vector<Backend>& backends_;
  const Backend* gatherer_ = nullptr;  // null for the frontend
  DistributedPlan plan_;
  int next_node_ = 0;
};

}  // namespace

DistributedPlan Distribute(const logical::Plan& plan, const std::vector<Backend>& backends) {
  return Fragmenter(plan.columns, backends).Run(*plan.root);
}

DistributedPlan DistributeWrite(const logical::Plan& plan, std::shared_ptr<const olap::Write> write,
                                const std::vector<Backend>& backends) {
  return Fragmenter(plan.columns, backends).Run(*plan.root, std::move(write));
}

}  // namespace trawl::fe
