#include "fe/coordinator/distributed_plan.h"

#include <algorithm>
#include <unordered_map>

#include "core/expr/build.h"

namespace trawl::fe {
namespace {

using Instance = PlacedFragment::Instance;
using logical::ColumnId;

// A scan's driver mostly waits for its server, so there may be more of them than workers.
constexpr size_t kMinScanDrivers = 4;
constexpr int kMaxShuffleDrivers = 8;

// The top of a fragment that is still growing.
struct Open {
  plan::Node node;
  std::vector<ColumnId> layout;     // the id of each of the node's columns
  std::vector<Instance> instances;  // empty on the frontend

  bool is_spread() const { return !instances.empty(); }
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

 private:
  Open Convert(const logical::Node& node) {
    return std::visit(
        [&](const auto& step) { return Convert(step, node.inputs.empty() ? Open() : Convert(*node.inputs[0])); },
        node.step);
  }

  Open Leaf(decltype(plan::Node::step) step, const std::vector<ColumnId>& layout) {
    Open leaf{{next_node_++, std::move(step)}, layout};
    for (const ColumnId id : layout) {
      leaf.node.types.push_back(columns_[id].type);
      leaf.node.names.push_back(columns_[id].name);
    }
    return leaf;
  }

  Open Above(Open input, decltype(plan::Node::step) step, const std::vector<ColumnId>* layout = nullptr) {
    Open top = Leaf(std::move(step), layout != nullptr ? *layout : input.layout);
    top.node.inputs.push_back(std::move(input.node));
    top.instances = std::move(input.instances);
    return top;
  }

  Open Convert(const logical::Scan& scan, const Open&) {
    Open leaf = Leaf(scan.plan->step, scan.outputs);
    for (const Backend& backend : backends_) {
      std::vector<es::Split> splits;
      for (const ScanPlan::PlacedSplit& placed : scan.plan->splits) {
        if (placed.backend == backend.id) splits.push_back(placed.split);
      }
      if (splits.empty()) continue;
      const size_t drivers = std::min(splits.size(), std::max<size_t>(backend.status.workers, kMinScanDrivers));
      leaf.instances.push_back({backend, {static_cast<int>(drivers), 1, {{leaf.node.id, std::move(splits)}}}});
    }
    if (!leaf.is_spread()) leaf.node.step = plan::Values();
    return leaf;
  }

  Open Convert(const logical::Values& values, const Open&) { return Leaf(plan::Values{values.rows}, values.outputs); }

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
    return Above(merge.keys.empty() ? Gather(std::move(partial), {}) : Shuffle(std::move(partial), merge.keys.size()),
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

  // Brings the rows to the frontend. If there is an `order`, each driver's are already in it.
  Open Gather(Open input, const std::vector<SortKey>& order) {
    if (!input.is_spread()) return input;
    Open exchange = Close(std::move(input), order.empty() ? plan::Output::kGather : plan::Output::kSorted, 0, order);
    PlacedFragment& producer = plan_.remote.back();
    for (Instance& instance : producer.instances) {
      instance.assignment.output_streams = order.empty() ? 1 : instance.assignment.drivers;
      for (int stream = 0; stream < instance.assignment.output_streams; ++stream) {
        plan_.root_assignment.inputs.push_back({instance.backend.data_address(), producer.fragment.id, stream, 0});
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
  DistributedPlan plan_;
  int next_node_ = 0;
};

}  // namespace

DistributedPlan Distribute(const logical::Plan& plan, const std::vector<Backend>& backends) {
  return Fragmenter(plan.columns, backends).Run(*plan.root);
}

}  // namespace trawl::fe
