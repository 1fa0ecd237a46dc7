#include <map>
#include <set>

#include "core/base/overloaded.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using Needed = logical::ColumnSet;

// Keeps the items whose ids are needed.
template <typename T>
void KeepNeeded(std::vector<T>& items, std::span<const logical::ColumnId> ids, const Needed& needed) {
  std::vector<T> kept;
  for (size_t i = 0; i < items.size(); ++i) {
    if (needed.contains(ids[i])) kept.push_back(items[i]);
  }
  items = std::move(kept);
}

// A shared node waits until all of its uses have said what they need.
struct Waiting {
  logical::Node* input = nullptr;
  Needed needed;
};

void Prune(logical::Node& node, Needed needed, std::map<size_t, Waiting>& waiting) {
  if (const auto* shared = node.As<logical::Shared>()) {
    waiting[shared->id].input = &node.input();
    return waiting[shared->id].needed.merge(needed);
  }
  Match(
      node.step,  //
      [&](logical::Scan& scan) { KeepNeeded(scan.outputs, scan.outputs, needed); },
      [&](logical::Filter& filter) { CollectColumns(filter.conjuncts, needed); },
      [&](logical::Join& join) {
        join.needed = needed;
        for (const ExprPtr* expr : ExprsOf(node)) CollectColumns(**expr, needed);
      },
      [&](logical::Union& all) {
        Needed of_inputs;
        for (const logical::NodePtr& input : node.inputs) {
          std::vector<logical::ColumnId> theirs = input->outputs();
          KeepNeeded(theirs, all.outputs, needed);
          of_inputs.insert(theirs.begin(), theirs.end());
        }
        KeepNeeded(all.outputs, all.outputs, needed);
        needed = std::move(of_inputs);
      },
      [&](logical::Window& window) {
        for (const size_t* column : window.spec.Columns()) needed.insert(*column);
      },
      [&](logical::Unnest& unnest) {
        KeepNeeded(unnest.members.columns, unnest.member_ids, needed);
        KeepNeeded(unnest.members.fields, unnest.member_ids, needed);
        KeepNeeded(unnest.member_ids, unnest.member_ids, needed);
        CollectColumns(unnest.spec.arrays, needed);
      },
      [&](logical::Reuse& reuse) {
        KeepNeeded(reuse.sources, reuse.outputs, needed);
        KeepNeeded(reuse.outputs, reuse.outputs, needed);
        waiting[reuse.id].needed.insert(reuse.sources.begin(), reuse.sources.end());
      },
      [&](logical::Sort& sort) {
        for (const SortKey& key : sort.keys) needed.insert(key.column);
      },
      [&](logical::Project& project) {
        for (ExprList& projection : project.projections) KeepNeeded(projection, project.outputs, needed);
        KeepNeeded(project.outputs, project.outputs, needed);
        needed.clear();
        for (const ExprList& projection : project.projections) CollectColumns(projection, needed);
      },
      [&](logical::Aggregate& aggregate) {
        const std::span ids(aggregate.outputs);
        needed.insert(ids.begin(), ids.begin() + std::ssize(aggregate.keys));
        KeepNeeded(aggregate.calls, ids.subspan(aggregate.keys.size()), needed);
        KeepNeeded(aggregate.outputs, ids, needed);
        needed.clear();
        CollectColumns(aggregate.keys, needed);
        for (const logical::Aggregate::Call& call : aggregate.calls) {
          CollectColumns(*call.argument, needed);
          CollectColumns(call.distinct, needed);
        }
      },
      [](auto&) {});
  for (const logical::NodePtr& input : node.inputs) Prune(*input, needed, waiting);
}

}  // namespace

void PruneColumns(logical::Plan& plan) {
  std::map<size_t, Waiting> waiting;
  Prune(*plan.root, plan.root->output_set(), waiting);
  while (!waiting.empty()) {
    Waiting last = std::move(waiting.extract(std::prev(waiting.end())).mapped());
    Prune(*last.input, std::move(last.needed), waiting);
  }
}

}  // namespace trawl::fe
