#include "core/plan/pipeline_builder.h"

#include "core/base/overloaded.h"
#include "core/exec/streaming_operators.h"

namespace trawl::plan {

Pipeline BuildPipeline(const Node& root, const QueryState& query, const SourceMaker& make_source,
                       const WriterMaker& make_writer) {
  if (root.inputs.empty()) {
    const auto* values = std::get_if<Values>(&root.step);
    return {root.id, values != nullptr ? MakeValuesSource({values->rows}) : make_source(root)};
  }
  Pipeline pipeline = BuildPipeline(root.inputs[0], query, make_source, make_writer);
  std::unique_ptr<Operator> step = Match(
      root.step,  //
      [](const Filter& filter) { return MakeFilter(filter.predicate); },
      [](const Project& project) { return MakeProject(project.projections); },
      [](const AggregateSpec& aggregate) { return MakeHashAggregate(aggregate); },
      [&](const Sort& sort) { return MakeSort(root.types, sort.keys, sort.limit, query); },
      [](const Limit& limit) { return MakeLimit(limit.offset, limit.count); },
      [&](const Write& write) { return make_writer(write, root.inputs[0]); },
      [](const auto&) -> std::unique_ptr<Operator> { Fail(ErrorCode::kOther, "A source in the plan has an input"); });
  pipeline.stages.push_back({root.id, std::move(step)});
  return pipeline;
}

}  // namespace trawl::plan
