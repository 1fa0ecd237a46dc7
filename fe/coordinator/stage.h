#pragma once

#include "fe/binder/logical_plan.h"
#include "fe/coordinator/distributed_plan.h"
#include "fe/coordinator/partitioning.h"

namespace trawl::fe {

// The top of a fragment that is still growing.
struct Stage {
  plan::Node node;
  std::vector<logical::ColumnId> layout;            // the id of each of the node's columns
  std::vector<PlacedFragment::Instance> instances;  // empty on the frontend
  bool is_gathered = false;                         // in one driver on a backend
  bool has_few_rows = false;
  Partitioning partitioning;

  bool is_spread() const { return !instances.empty() && !is_gathered; }
  size_t PositionOf(logical::ColumnId id) const;
  ExprList ByPosition(ExprList exprs) const;
};

// Puts nodes on stages, and exchanges between them. What it is given outlives it.
class StageBuilder {
 public:
  StageBuilder(logical::Columns& columns, const std::vector<Backend>& backends)
      : columns_(columns), backends_(backends) {}

  const std::vector<Backend>& backends() const { return backends_; }

  // Where rows that must all be in one place go: a backend, or null for the frontend.
  const Backend* gatherer = nullptr;

  Stage Leaf(plan::Step step, const std::vector<logical::ColumnId>& layout);
  // A leaf that runs in that one place.
  Stage GatheredLeaf(plan::Step step, const std::vector<logical::ColumnId>& layout);

  // `layout` is null if it is the input's.
  Stage Above(Stage input, plan::Step step, const std::vector<logical::ColumnId>* layout = nullptr);

  // For a step that adds columns to its input.
  Stage Widened(Stage input, plan::Step step, const std::vector<logical::ColumnId>& added);
  Stage Projected(Stage input, const logical::Project& project);
  // The keys, and then those of its other columns that are `needed`.
  Stage KeysFirst(Stage input, const ExprList& keys, const logical::ColumnSet& needed);
  ExprList FirstColumns(const Stage& stage, size_t count) const {
    return columns_.References({stage.layout.begin(), stage.layout.begin() + static_cast<ptrdiff_t>(count)});
  }
  // Makes `other`, which runs on the same backends, a further input of the stage's top node.
  static void AddInput(Stage other, Stage& stage);

  // Brings the rows to one place. If there is an `order`, each driver's are already in it.
  Stage Gather(Stage input, const std::vector<SortKey>& order = {});

  // Spreads the rows over the drivers of all backends, by their first `keys` columns.
  Stage Shuffle(Stage input, size_t keys);

  // Sends all the rows to the first driver of each of the instances of `consumer`.
  Stage Broadcast(Stage input, const Stage& consumer);

  // Sends each row to the first driver of the instance of `consumer` that reads the bucket of its first columns.
  Stage ShuffleToBuckets(Stage input, const Stage& consumer);
  // Ends a fragment whose rows stay where they are. What it returns is no stage of the plan, but `Reuse` makes one of
  // it.
  Stage Share(Stage input);
  Stage Reuse(const Stage& shared);

  DistributedPlan Finish(Stage top) &&;

 private:
  // Ends the fragment, and returns the exchange node that reads it.
  Stage Close(Stage producer, plan::Output output, size_t shuffle_keys, const std::vector<SortKey>& order);
  // Has a driver read a further stream of each instance of the last fragment that was closed.
  void AddStream(const Stage& exchange, int driver, plan::Assignment& consumer);
  Stage ToFirstDrivers(Stage exchange, const Stage& consumer);
  void PlaceWithGatherer(Stage& stage) const;

  logical::Columns& columns_;
  const std::vector<Backend>& backends_;
  DistributedPlan plan_;
  int next_node_ = 0;
};

}  // namespace trawl::fe
