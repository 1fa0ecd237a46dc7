#include "fe/coordinator/distributed_plan.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "core/base/random.h"
#include "core/expr/build.h"
#include "fe/coordinator/join_stage.h"
#include "fe/coordinator/stage.h"

namespace trawl::fe {
namespace {

using logical::ColumnId;

// Has each driver read whole buckets, unless that would leave many of them idle.
bool TryToKeepBucketsTogether(Stage& stage) {
  const Partitioning& partitioning = stage.partitioning;
  const auto has_enough = [&](const PlacedFragment::Instance& instance) {
    return 2 * std::ranges::count(partitioning.bucket_backends, instance.backend.id) >= instance.assignment.drivers;
  };
  if (!partitioning.scan || !std::ranges::all_of(stage.instances, has_enough)) return false;
  for (PlacedFragment::Instance& instance : stage.instances)
    instance.assignment.scans_by_bucket.push_back(*partitioning.scan);
  return true;
}

class Fragmenter {
 public:
  Fragmenter(logical::Plan& plan, const std::vector<Backend>& backends, JoinDistribution joins)
      : root_(*plan.root), columns_(plan.columns), joins_(joins), stages_(plan.columns, backends) {
    VisitUpwards(plan.root, [&](const logical::NodePtr& node) {
      if (const auto* shared = node->As<logical::Shared>()) shared_[shared->id].input = &node->input();
    });
  }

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
  struct SharedRows {
    const logical::Node* input = nullptr;
    std::optional<Stage> stage;
  };

  void GatherOnBackend() {
    const std::vector<Backend>& backends = stages_.backends();
    if (stages_.gatherer == nullptr && !backends.empty()) stages_.gatherer = &backends[RandomBits() % backends.size()];
  }

  Stage Convert(const logical::Node& node) {
    // The frontend sends no rows to backends, so what is to meet a table's rows is never brought there.
    const Backend* gatherer = stages_.gatherer;
    // Nor can it read the members of objects.
    const auto* unnest = std::get_if<logical::Unnest>(&node.step);
    if ((node.inputs.size() > 1 && logical::Contains<logical::Scan, logical::Shared, logical::Reuse>(node)) ||
        (unnest != nullptr && !unnest->member_ids.empty()))
      GatherOnBackend();
    std::vector<Stage> inputs;
    inputs.reserve(node.inputs.size());
    for (size_t i = 0; i < node.inputs.size() && !std::holds_alternative<logical::Shared>(node.step); ++i)
      inputs.push_back(Convert(*node.inputs[i]));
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
    leaf.partitioning = {{}, scan.plan->bucket_backends, id};
    for (const size_t output : scan.plan->bucket_outputs) leaf.partitioning.keys.push_back({scan.outputs[output]});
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
    return stages_.Projected(std::move(inputs[0]), project);
  }

  Stage Convert(const logical::Join&, const logical::Node& node, std::span<Stage> inputs) {
    return JoinStages(node, std::move(inputs[0]), std::move(inputs[1]), joins_, stages_);
  }

  Stage Convert(const logical::Unnest& unnest, const logical::Node&, std::span<Stage> inputs) {
    const size_t first_element = inputs[0].layout.size();
    const UnnestSpec spec{inputs[0].ByPosition(unnest.spec.arrays), unnest.spec.keeps_empty};
    Stage stage = stages_.Widened(std::move(inputs[0]), spec, unnest.results);
    if (unnest.member_ids.empty()) return stage;
    return stages_.Widened(std::move(stage), es::MemberRead{first_element, unnest.members}, unnest.member_ids);
  }

  Stage Convert(const logical::Shared& shared, const logical::Node&, std::span<Stage>) {
    return RowsOf(shared_.at(shared.id));
  }

  Stage Convert(const logical::Reuse& reuse, const logical::Node&, std::span<Stage>) {
    return stages_.Projected(RowsOf(shared_.at(reuse.id)), {reuse.outputs, {columns_.References(reuse.sources)}});
  }

  Stage RowsOf(SharedRows& shared) {
    if (!shared.stage) {
      Stage input = Convert(*shared.input);
      if (input.instances.empty()) return input;  // there is no backend, and so these are constants
      shared.stage = stages_.Share(std::move(input));
    }
    return stages_.Reuse(*shared.stage);
  }

  Stage Convert(const logical::Union& all, const logical::Node&, std::span<Stage> inputs) {
    const bool stays_spread =
        std::ranges::any_of(inputs, [](const Stage& input) { return input.is_spread() && !input.has_few_rows; });
    for (Stage& input : inputs)
      input = stays_spread ? stages_.Shuffle(std::move(input), all.outputs.size()) : stages_.Gather(std::move(input));
    Stage united = stages_.Above(std::move(inputs[0]), plan::Union(), &all.outputs);
    for (Stage& input : inputs.subspan(1)) StageBuilder::AddInput(std::move(input), united);
    united.partitioning = {};
    return united;
  }

  Stage Convert(const logical::Aggregate& aggregate, const logical::Node&, std::span<Stage> inputs) {
    Stage& input = inputs[0];
    const bool has_whole_groups =
        !input.is_spread() || (input.partitioning.Among(aggregate.keys) &&
                               (!input.partitioning.is_by_bucket() || TryToKeepBucketsTogether(input)));
    input.partitioning = input.partitioning.Through(aggregate.outputs, aggregate.keys);
    AggregateSpec first{input.ByPosition(aggregate.keys), {}, !has_whole_groups};
    for (const auto& call : aggregate.calls) first.calls.push_back({call.kind, input.ByPosition({call.argument})[0]});
    Stage partial = stages_.Above(std::move(input), first, &aggregate.outputs);
    if (has_whole_groups) return partial;

    const AggregateSpec merge = first.Merging();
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
      input = stages_.Shuffle(stages_.KeysFirst(std::move(input), keys, all), keys.size());
    }
    for (size_t* column : spec.Columns()) *column = input.PositionOf(*column);
    if (!spec.keys.empty()) input = stages_.Above(std::move(input), plan::Sort{spec.keys});
    if (!stays_spread) input = stages_.Gather(std::move(input), spec.keys);
    return stages_.Widened(std::move(input), std::move(spec), window.results);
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
  std::map<size_t, SharedRows> shared_;
};

}  // namespace

DistributedPlan Distribute(logical::Plan& plan, const std::vector<Backend>& backends, JoinDistribution joins,
                           std::shared_ptr<const olap::Write> write) {
  Fragmenter fragmenter(plan, backends, joins);
  return write ? std::move(fragmenter).Run(std::move(write)) : std::move(fragmenter).Run();
}

}  // namespace trawl::fe
