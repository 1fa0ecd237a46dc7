#include "core/plan/pipeline_builder.h"

#include "core/base/overloaded.h"
#include "core/exec/merge.h"
#include "core/exec/pipeline_source.h"
#include "core/exec/spilling_join.h"
#include "core/exec/streaming_operators.h"

namespace trawl::plan {

std::unique_ptr<Source> PipelineBuilder::SourceOf(const Node& node, int driver) {
  return MakePipelineSource(query_, Build(node, driver));
}

std::unique_ptr<Operator> PipelineBuilder::Join(const JoinSpec& join, const Node& node, int driver) {
  const Node& right = node.inputs.at(1);
  std::shared_ptr<JoinTable>& table = join_tables_[node.id];
  if (!table || !join.shares_table)
    table = std::make_shared<JoinTable>(SourceOf(right, driver), right.types, join.keys, join.null_safe_keys,
                                        Spiller{*query_, node.id});
  return MakeSpillingJoin(join, node.inputs[0].types, table);
}

Pipeline PipelineBuilder::Build(const Node& root, int driver) {
  if (const auto* values = std::get_if<Values>(&root.step)) return {root.id, MakeValuesSource({values->rows})};
  if (root.inputs.empty()) return {root.id, make_source_(root, driver)};
  if (std::holds_alternative<Union>(root.step)) {
    Sources inputs;
    for (const Node& input : root.inputs) inputs.push_back(SourceOf(input, driver));
    return {root.id, MakeUnion(std::move(inputs))};
  }
  Pipeline pipeline = Build(root.inputs[0], driver);
  std::unique_ptr<Operator> step = Match(
      root.step,  //
      [](const Filter& filter) { return MakeFilter(filter.predicate); },
      [](const Project& project) { return MakeProject(project.projections); },
      [&](const JoinSpec& join) { return Join(join, root, driver); },
      [&](const AggregateSpec& aggregate) {
        return MakeHashAggregate(aggregate, {*query_, root.id});
      },
      [&](const WindowSpec& window) { return MakeWindow(root.inputs[0].types, window, *query_); },
      [&](const Sort& sort) {
        return MakeSort(root.types, sort.keys, sort.limit, {*query_, root.id});
      },
      [](const Limit& limit) { return MakeLimit(limit.offset, limit.count); },
      [](const UnnestSpec& unnest) { return MakeUnnest(unnest); },
      [&](const auto&) {
        if (!make_operator_) Fail(ErrorCode::kBackendLost, "No backend is alive");
        return make_operator_(root, driver);
      });
  pipeline.stages.push_back({root.id, std::move(step)});
  return pipeline;
}

}  // namespace trawl::plan
