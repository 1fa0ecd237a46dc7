#include "fe/coordinator/stage.h"

#include <algorithm>
#include <unordered_map>

#include "core/expr/build.h"

namespace trawl::fe {
namespace {

constexpr int kMaxShuffleDrivers = 8;

bool IsConstant(const plan::Node& node) {
  return std::holds_alternative<plan::Values>(node.step) ||
         (std::holds_alternative<plan::Project>(node.step) && IsConstant(node.inputs[0]));
}

}  // namespace

size_t Stage::PositionOf(logical::ColumnId id) const { return std::ranges::find(layout, id) - layout.begin(); }

ExprList Stage::ByPosition(ExprList exprs) const {
  std::unordered_map<logical::ColumnId, size_t> positions;
  for (size_t i = 0; i < layout.size(); ++i) positions.emplace(layout[i], i);
  for (ExprPtr& expr : exprs) expr = RenumberColumns(expr, [&](logical::ColumnId id) { return positions.at(id); });
  return exprs;
}

Stage StageBuilder::Leaf(plan::Step step, const std::vector<logical::ColumnId>& layout) {
  Stage leaf{{next_node_++, std::move(step)}, layout};
  for (const logical::ColumnId id : layout) {
    leaf.node.types.push_back(columns_[id].type);
    leaf.node.names.push_back(columns_[id].name);
  }
  return leaf;
}

void StageBuilder::PlaceWithGatherer(Stage& stage) const {
  stage.is_gathered = gatherer != nullptr;
  if (stage.is_gathered) stage.instances.push_back({*gatherer});
}

Stage StageBuilder::GatheredLeaf(plan::Step step, const std::vector<logical::ColumnId>& layout) {
  Stage leaf = Leaf(std::move(step), layout);
  PlaceWithGatherer(leaf);
  return leaf;
}

Stage StageBuilder::Above(Stage input, plan::Step step, const std::vector<logical::ColumnId>* layout) {
  Stage top = Leaf(std::move(step), layout != nullptr ? *layout : input.layout);
  top.node.inputs.push_back(std::move(input.node));
  top.instances = std::move(input.instances);
  top.is_gathered = input.is_gathered;
  top.has_few_rows = input.has_few_rows;
  top.partitioning = std::move(input.partitioning);
  return top;
}

Stage StageBuilder::Widened(Stage input, plan::Step step, const std::vector<logical::ColumnId>& added) {
  std::vector<logical::ColumnId> layout = input.layout;
  layout.insert(layout.end(), added.begin(), added.end());
  return Above(std::move(input), std::move(step), &layout);
}

Stage StageBuilder::Projected(Stage input, const logical::Project& project) {
  plan::Project step;
  for (const ExprList& projection : project.projections) step.projections.push_back(input.ByPosition(projection));
  input.partitioning = step.projections.size() == 1
                           ? input.partitioning.Through(project.outputs, project.projections[0])
                           : Partitioning();
  return Above(std::move(input), std::move(step), &project.outputs);
}

Stage StageBuilder::KeysFirst(Stage input, const ExprList& keys, const logical::ColumnSet& needed) {
  logical::Project project{{}, {keys}};
  for (const ExprPtr& key : keys) project.outputs.push_back(key->is_column() ? key->column : columns_.AddFor(*key));
  for (const logical::ColumnId id : input.layout) {
    if (needed.contains(id)) project.PassOn(id, columns_);
  }
  // What is known of the keys is still to be asked by the columns that they were made of.
  Partitioning known = input.partitioning;
  Stage arranged = project.outputs == input.layout ? std::move(input) : Projected(std::move(input), project);
  arranged.partitioning = std::move(known);
  return arranged;
}

void StageBuilder::AddInput(Stage other, Stage& stage) {
  stage.node.inputs.push_back(std::move(other.node));
  stage.has_few_rows = false;
  for (size_t i = 0; i < other.instances.size(); ++i) {
    plan::Assignment& theirs = other.instances[i].assignment;
    plan::Assignment& ours = stage.instances.at(i).assignment;
    ours.inputs.insert(ours.inputs.end(), theirs.inputs.begin(), theirs.inputs.end());
    ours.tablets.merge(theirs.tablets);
  }
}

Stage StageBuilder::Close(Stage producer, plan::Output output, size_t shuffle_keys, const std::vector<SortKey>& order) {
  const int id = static_cast<int>(plan_.remote.size()) + 1;
  for (PlacedFragment::Instance& instance : producer.instances) instance.assignment.output_streams = 0;
  plan_.remote.push_back({{id, std::move(producer.node), output, shuffle_keys}, std::move(producer.instances)});
  return Leaf(plan::Exchange{id, order}, producer.layout);
}

void StageBuilder::AddStream(const Stage& exchange, int driver, plan::Assignment& consumer) {
  PlacedFragment& producer = plan_.remote.back();
  for (PlacedFragment::Instance& from : producer.instances)
    consumer.inputs.push_back({from.backend.data_address(), producer.fragment.id, from.assignment.output_streams++,
                               exchange.node.id, driver});
}

Stage StageBuilder::Gather(Stage input, const std::vector<SortKey>& order) {
  if (input.instances.empty() || (input.is_gathered && gatherer != nullptr)) return input;
  Stage exchange = Close(std::move(input), order.empty() ? plan::Output::kGather : plan::Output::kSorted, 0, order);
  PlaceWithGatherer(exchange);
  plan::Assignment& consumer = exchange.is_gathered ? exchange.instances[0].assignment : plan_.root_assignment;
  PlacedFragment& producer = plan_.remote.back();
  for (auto& [backend, assignment] : producer.instances) {
    assignment.output_streams = order.empty() ? 1 : assignment.drivers;
    for (int stream = 0; stream < assignment.output_streams; ++stream)
      consumer.inputs.push_back({backend.data_address(), producer.fragment.id, stream, exchange.node.id, 0});
  }
  return exchange;
}

Stage StageBuilder::Shuffle(Stage input, size_t keys) {
  Stage exchange = Close(std::move(input), plan::Output::kShuffle, keys, {});
  for (const Backend& backend : backends_) {
    plan::Assignment assignment{std::min(backend.DriversAmong(backends_.size()), kMaxShuffleDrivers)};
    for (int driver = 0; driver < assignment.drivers; ++driver) AddStream(exchange, driver, assignment);
    exchange.instances.push_back({backend, std::move(assignment)});
  }
  for (size_t key = 0; key < keys; ++key) exchange.partitioning.keys.push_back({exchange.layout[key]});
  return exchange;
}

Stage StageBuilder::Broadcast(Stage input, const Stage& consumer) {
  if (IsConstant(input.node)) {  // each can have it in its own plan
    input.instances.clear();
    return input;
  }
  return ToFirstDrivers(Close(std::move(input), plan::Output::kBroadcast, 0, {}), consumer);
}

Stage StageBuilder::ShuffleToBuckets(Stage input, const Stage& consumer) {
  Stage exchange = Close(std::move(input), plan::Output::kShuffle, consumer.partitioning.keys.size(), {});
  for (const int64_t backend : consumer.partitioning.bucket_backends) {
    const auto reader =
        std::ranges::find(consumer.instances, backend, [](const auto& instance) { return instance.backend.id; });
    plan_.remote.back().fragment.stream_of_bucket.push_back(
        backend == 0 ? 0 : static_cast<int>(reader - consumer.instances.begin()));
  }
  return ToFirstDrivers(std::move(exchange), consumer);
}

Stage StageBuilder::ToFirstDrivers(Stage exchange, const Stage& consumer) {
  for (const PlacedFragment::Instance& instance : consumer.instances)
    AddStream(exchange, 0, exchange.instances.emplace_back(PlacedFragment::Instance{instance.backend}).assignment);
  return exchange;
}

Stage StageBuilder::Share(Stage input) {
  const bool is_gathered = input.is_gathered;
  const bool has_few_rows = input.has_few_rows;
  Stage shared = Close(std::move(input), plan::Output::kShared, 0, {});
  shared.is_gathered = is_gathered;
  shared.has_few_rows = has_few_rows;
  return shared;
}

Stage StageBuilder::Reuse(const Stage& shared) {
  Stage use = shared;
  use.node.id = next_node_++;
  const int fragment = std::get<plan::Exchange>(shared.node.step).fragment;
  for (auto& [backend, producer] : plan_.remote.at(fragment - 1).instances) {
    plan::Assignment consumer{producer.drivers};
    for (int driver = 0; driver < producer.drivers; ++driver)
      consumer.inputs.push_back({backend.data_address(), fragment, producer.output_streams++, use.node.id, driver});
    use.instances.push_back({backend, std::move(consumer)});
  }
  return use;
}

DistributedPlan StageBuilder::Finish(Stage top) && {
  gatherer = nullptr;
  plan_.root = Gather(std::move(top)).node;
  for (PlacedFragment& placed : plan_.remote) {
    for (auto& [backend, assignment] : placed.instances) {
      for (plan::RemoteStream& input : assignment.inputs) input.is_local = input.backend == backend.data_address();
    }
  }
  return std::move(plan_);
}

}  // namespace trawl::fe
