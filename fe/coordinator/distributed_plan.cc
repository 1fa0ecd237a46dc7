#include "fe/coordinator/distributed_plan.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/random.h"
#include "core/expr/build.h"
#include "fe/coordinator/stage.h"

namespace trawl::fe {
namespace {

using logical::ColumnId;

// Below this, what a shuffle costs in streams is more than it can save in rows.
constexpr double kAlwaysBroadcastRows = 50'000;

bool HasScan(const logical::Node& node) {
  return std::holds_alternative<logical::Scan>(node.step) ||
         std::ranges::any_of(node.inputs, [](const logical::NodePtr& input) { return HasScan(*input); });
}

class Fragmenter {
 public:
  Fragmenter(logical::Plan& plan, const std::vector<Backend>& backends, JoinDistribution joins)
      : root_(*plan.root), columns_(plan.columns), joins_(joins), stages_(plan.columns, backends) {}

  DistributedPlan Run() && {
    Stage top = Convert(root_);
    return std::move(stages_).Finish(std::move(top));
  }

  DistributedPlan Run(std::shared_ptr<const olap::Write> write) && {
    GatherOnBackend();
    const std::vector<ColumnId> report = {columns_.Add({"report", kString})};
    Stage writer = stages_.Above(Convert(root_), plan::Write{std::move(write)}, &report);
    int drivers = 0;
    for (auto& [backend, assignment] : writer.instances)
      assignment.first_driver = std::exchange(drivers, drivers + assignment.drivers);
    return std::move(stages_).Finish(std::move(writer));
  }

 private:
  void GatherOnBackend() {
    const std::vector<Backend>& backends = stages_.backends();
    if (stages_.gatherer == nullptr && !backends.empty()) stages_.gatherer = &backends[RandomBits() % backends.size()];
  }

  Stage Convert(const logical::Node& node) {
    // The frontend sends no rows to backends, so what is to meet a table's rows is never brought there.
    const Backend* gatherer = stages_.gatherer;
    if (node.inputs.size() > 1 && HasScan(node)) GatherOnBackend();
    std::vector<Stage> inputs;
    inputs.reserve(node.inputs.size());
    for (const logical::NodePtr& input : node.inputs) inputs.push_back(Convert(*input));
    Stage stage = std::visit([&](const auto& step) { return Convert(step, node, inputs); }, node.step);
    stages_.gatherer = gatherer;
    return stage;
  }

  Stage Convert(const logical::Scan& scan, const logical::Node&, std::span<Stage>) {
    if (!scan.plan || scan.plan->shares.empty()) return stages_.GatheredLeaf(plan::Values(), scan.outputs);
    Stage leaf = stages_.Leaf(scan.plan->step, scan.outputs);
    const int id = leaf.node.id;
    for (const Backend& backend : stages_.backends()) {
      if (!scan.plan->shares.contains(backend.id)) continue;
      const ScanPlan::Share& share = scan.plan->shares.at(backend.id);
      leaf.instances.push_back(
          {backend, {static_cast<int>(share.drivers), 1, {{id, share.splits}}, {{id, share.tablets}}}});
    }
    leaf.has_few_rows = scan.plan->gives_few_rows;
    return leaf;
  }

  Stage Convert(const logical::Values& values, const logical::Node&, std::span<Stage>) {
    return stages_.GatheredLeaf(plan::Values{values.rows}, values.outputs);
  }

  Stage Convert(const logical::Filter& filter, const logical::Node&, std::span<Stage> inputs) {
    plan::Filter step{MakeAnd(inputs[0].ByPosition(filter.conjuncts))};
    return stages_.Above(std::move(inputs[0]), std::move(step));
  }

  Stage Convert(const logical::Project& project, const logical::Node&, std::span<Stage> inputs) {
    return Projected(std::move(inputs[0]), project);
  }

  Stage Projected(Stage input, const logical::Project& project) {
    plan::Project step;
    for (const ExprList& projection : project.projections) step.projections.push_back(input.ByPosition(projection));
    return stages_.Above(std::move(input), std::move(step), &project.outputs);
  }

  // The keys, and then those of its other columns that are `needed`.
  Stage KeysFirst(Stage input, const ExprList& keys, const logical::ColumnSet& needed) {
    logical::Project project{{}, {keys}};
    for (const ExprPtr& key : keys) project.outputs.push_back(key->is_column() ? key->column : columns_.AddFor(*key));
    for (const ColumnId id : input.layout) {
      if (needed.contains(id)) project.PassOn(id, columns_);
    }
    return project.outputs == input.layout ? std::move(input) : Projected(std::move(input), project);
  }

  bool Shuffles(const JoinSpec& join, const logical::Node& node, const Stage& left) const {
    if (join.keys == 0 || left.instances.empty()) return false;
    if (KeepsUnmatchedRight(join.kind) || joins_ != JoinDistribution::kAuto)
      return KeepsUnmatchedRight(join.kind) || joins_ == JoinDistribution::kShuffle;
    const double right_rows = node.inputs[1]->rows;
    return right_rows > kAlwaysBroadcastRows &&
           right_rows * static_cast<double>(stages_.backends().size()) > node.inputs[0]->rows + right_rows;
  }

  Stage Convert(const logical::Join& join, const logical::Node& node, std::span<Stage> inputs) {
    const std::array sides = {node.inputs[0]->output_set(), node.inputs[1]->output_set()};
    std::array keys = {join.left_null_safe_keys, join.right_null_safe_keys};
    const std::vector<ColumnId> outputs = node.outputs();
    logical::ColumnSet needed(outputs.begin(), outputs.end());
    ExprList others;
    for (const ExprPtr& condition : join.conditions) {
      if (const auto pair = logical::AsJoinKeys(*condition, sides[0], sides[1])) {
        keys[0].push_back(pair->first);
        keys[1].push_back(pair->second);
      } else {
        others.push_back(condition);
        CollectColumns(*condition, needed);
      }
    }
    JoinSpec spec{join.kind, keys[0].size(), join.left_null_safe_keys.size()};
    Stage left = KeysFirst(std::move(inputs[0]), keys[0], needed);
    Stage right = KeysFirst(std::move(inputs[1]), keys[1], needed);
    if (Shuffles(spec, node, left)) {
      left = stages_.Shuffle(std::move(left), spec.keys);
      right = stages_.Shuffle(std::move(right), spec.keys);
    } else if (!left.instances.empty()) {
      spec.is_broadcast = true;
      if (KeepsUnmatchedRight(join.kind)) left = stages_.Gather(std::move(left));
      right = stages_.Broadcast(std::move(right), left);
    }

    Stage both{{}, left.layout};
    both.layout.insert(both.layout.end(), right.layout.begin(), right.layout.end());
    if (!others.empty()) spec.condition = MakeAnd(both.ByPosition(others));
    for (const ColumnId id : outputs)
      spec.outputs.push_back(join.kind == JoinKind::kMark && id == join.mark ? left.layout.size()
                                                                             : both.PositionOf(id));
    Stage joined = stages_.Above(std::move(left), std::move(spec), &outputs);
    StageBuilder::AddInput(std::move(right), joined);
    return joined;
  }

  Stage Convert(const logical::Union& all, const logical::Node&, std::span<Stage> inputs) {
    const bool stays_spread =
        std::ranges::any_of(inputs, [](const Stage& input) { return input.is_spread() && !input.has_few_rows; });
    for (Stage& input : inputs)
      input = stays_spread ? stages_.Shuffle(std::move(input), all.outputs.size()) : stages_.Gather(std::move(input));
    Stage united = stages_.Above(std::move(inputs[0]), plan::Union(), &all.outputs);
    for (Stage& input : inputs.subspan(1)) StageBuilder::AddInput(std::move(input), united);
    return united;
  }

  Stage Convert(const logical::Aggregate& aggregate, const logical::Node&, std::span<Stage> inputs) {
    Stage& input = inputs[0];
    AggregateSpec first{input.ByPosition(aggregate.keys), {}, input.is_spread()};
    for (const auto& call : aggregate.calls) first.calls.push_back({call.kind, input.ByPosition({call.argument})[0]});
    Stage partial = stages_.Above(std::move(input), first, &aggregate.outputs);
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
    const bool is_small = merge.keys.empty() || partial.has_few_rows;
    return stages_.Above(
        is_small ? stages_.Gather(std::move(partial)) : stages_.Shuffle(std::move(partial), merge.keys.size()), merge);
  }

  Stage Convert(const logical::Window& window, const logical::Node&, std::span<Stage> inputs) {
    Stage input = std::move(inputs[0]);
    WindowSpec spec = window.spec;
    const bool stays_spread = spec.partition_keys > 0 && input.is_spread() && !input.has_few_rows;
    if (stays_spread) {
      ExprList keys(spec.partition_keys);
      for (size_t i = 0; i < keys.size(); ++i) keys[i] = columns_.Reference(spec.keys[i].column);
      const logical::ColumnSet all(input.layout.begin(), input.layout.end());
      input = stages_.Shuffle(KeysFirst(std::move(input), keys, all), keys.size());
    }
    for (size_t* column : spec.Columns()) *column = input.PositionOf(*column);
    if (!spec.keys.empty()) input = stages_.Above(std::move(input), plan::Sort{spec.keys});
    if (!stays_spread) input = stages_.Gather(std::move(input), spec.keys);
    std::vector<ColumnId> layout = input.layout;
    layout.insert(layout.end(), window.results.begin(), window.results.end());
    return stages_.Above(std::move(input), std::move(spec), &layout);
  }

  Stage Convert(const logical::Sort& sort, const logical::Node&, std::span<Stage> inputs) {
    std::vector<SortKey> keys = sort.keys;
    for (SortKey& key : keys) key.column = inputs[0].PositionOf(key.column);
    return stages_.Gather(stages_.Above(std::move(inputs[0]), plan::Sort{keys, sort.limit}), keys);
  }

  Stage Convert(const logical::Limit& limit, const logical::Node&, std::span<Stage> inputs) {
    Stage input = std::move(inputs[0]);
    if (input.is_spread()) input = stages_.Gather(stages_.Above(std::move(input), plan::Limit{0, limit.reach()}));
    return stages_.Above(std::move(input), plan::Limit{limit.offset, limit.count});
  }

  const logical::Node& root_;
  logical::Columns& columns_;
  const JoinDistribution joins_;
  StageBuilder stages_;
};

}  // namespace

DistributedPlan Distribute(logical::Plan& plan, const std::vector<Backend>& backends, JoinDistribution joins,
                           std::shared_ptr<const olap::Write> write) {
  Fragmenter fragmenter(plan, backends, joins);
  return write ? std::move(fragmenter).Run(std::move(write)) : std::move(fragmenter).Run();
}

}  // namespace trawl::fe
