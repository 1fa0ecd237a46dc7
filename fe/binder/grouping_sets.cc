#include "fe/binder/grouping_sets.h"

#include <algorithm>

#include "core/expr/build.h"

namespace trawl::fe {
namespace {

// Groups by all keys, and by what is DISTINCT. Its outputs are the keys, and then what `coarse`'s calls now read.
logical::Aggregate TakeFinestGroups(logical::Aggregate& coarse, logical::Columns& columns) {
  logical::Aggregate fine;
  for (const ExprPtr& key : coarse.keys) fine.AddKey(key, columns);
  for (size_t i = 0; i < coarse.calls.size(); ++i) {
    logical::Aggregate::Call& call = coarse.calls[i];
    if (call.distinct.empty()) {
      fine.calls.push_back(call);
      fine.outputs.push_back(columns.Add(columns[coarse.outputs[coarse.keys.size() + i]]));
      call = {MergingAggregate(call.kind), columns.Reference(fine.outputs.back())};
    } else {
      for (ExprPtr& value : call.distinct) value = fine.AddKey(value, columns);
      call.argument = MakeAllPresent(call.distinct);
    }
  }
  return fine;
}

}  // namespace

// The table is read once: it is the finest groups that are repeated for each set.
logical::NodePtr AggregateBySets(logical::NodePtr aggregate, const std::vector<GroupingSet>& sets,
                                 const std::vector<logical::ColumnId>& mark_ids, logical::Columns& columns) {
  logical::Aggregate& coarse = *aggregate->As<logical::Aggregate>();
  const size_t keys = coarse.keys.size();
  logical::Aggregate fine = TakeFinestGroups(coarse, columns);

  logical::Project repeated;
  logical::Project of_no_rows;  // so that a set of no keys has its group even then
  for (size_t number = 0; number < sets.size(); ++number) {
    ExprList row = columns.References(fine.outputs);
    ExprList nulls;
    for (size_t i = 0; i < row.size(); ++i) {
      nulls.push_back(MakeNull(row[i]->type));
      if (i < keys && !sets[number].keys.contains(i)) row[i] = nulls[i];
    }
    for (ExprList* list : {&row, &nulls}) {
      list->insert(list->end(), sets[number].marks.begin(), sets[number].marks.end());
      list->push_back(MakeInteger(static_cast<int64_t>(number)));
    }
    repeated.projections.push_back(std::move(row));
    if (sets[number].keys.empty()) of_no_rows.projections.push_back(std::move(nulls));
  }
  logical::Union all;
  for (const ExprPtr& expr : repeated.projections[0]) {
    for (auto* outputs : {&repeated.outputs, &of_no_rows.outputs, &all.outputs})
      outputs->push_back(columns.AddFor(*expr));
  }

  const std::vector<logical::ColumnId> ids = of_no_rows.projections.empty() ? repeated.outputs : all.outputs;

  coarse.keys = columns.References({fine.outputs.begin(), fine.outputs.begin() + keys});
  for (ExprPtr* expr : logical::ExprsOf(*aggregate)) *expr = logical::Rename(*expr, fine.outputs, ids);
  for (size_t i = fine.outputs.size(); i < ids.size(); ++i) coarse.AddKey(columns.Reference(ids[i]), columns);
  std::ranges::copy(mark_ids, coarse.outputs.begin() + keys);

  logical::NodePtr rows =
      logical::MakeNode(std::move(repeated), logical::MakeNode(std::move(fine), std::move(aggregate->inputs[0])));
  if (!of_no_rows.projections.empty()) {
    rows = logical::MakeNode(std::move(all), std::move(rows));
    rows->inputs.push_back(logical::MakeNode(std::move(of_no_rows), logical::MakeOneRow()));
  }
  aggregate->inputs[0] = std::move(rows);
  return aggregate;
}

}  // namespace trawl::fe
