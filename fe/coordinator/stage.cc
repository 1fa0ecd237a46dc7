#include "fe/coordinator/stage.h"

#include <algorithm>
#include <unordered_map>

#include "core/expr/build.h"

namespace trawl::fe {
namespace {

constexpr int kMaxShuffleDrivers = 8;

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
  return top;
}

void StageBuilder::AddInput(Stage other, Stage& stage) {
  stage.node.inputs.push_back(std::move(other.node));
  stage.has_few_rows = false;
  for (size_t i = 0; i < other.instances.size(); ++i)
    std::ranges::copy(other.instances[i].assignment.inputs,
                      std::back_inserter(stage.instances.at(i).assignment.inputs));
}

Stage StageBuilder::Close(Stage producer, plan::Output output, size_t shuffle_keys, const std::vector<SortKey>& order) {
  const int id = static_cast<int>(plan_.remote.size()) + 1;
  for (PlacedFragment::Instance& instance : producer.instances) instance.assignment.output_streams = 0;
  plan_.remote.push_back({{id, std::move(producer.node), output, shuffle_keys}, std::move(producer.instances)});
  return Leaf(plan::Exchange{id, order}, producer.layout);
}

void StageBuilder::AddStream(int driver, plan::Assignment& consumer) {
  PlacedFragment& producer = plan_.remote.back();
  for (PlacedFragment::Instance& from : producer.instances)
    consumer.inputs.push_back(
        {from.backend.data_address(), producer.fragment.id, from.assignment.output_streams++, driver});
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
      consumer.inputs.push_back({backend.data_address(), producer.fragment.id, stream, 0});
  }
  return exchange;
}

Stage StageBuilder::Shuffle(Stage input, size_t keys) {
  Stage exchange = Close(std::move(input), plan::Output::kShuffle, keys, {});
  for (const Backend& backend : backends_) {
    plan::Assignment assignment{std::min(backend.status.workers, kMaxShuffleDrivers)};
    for (int driver = 0; driver < assignment.drivers; ++driver) AddStream(driver, assignment);
    exchange.instances.push_back({backend, std::move(assignment)});
  }
  return exchange;
}

Stage StageBuilder::Broadcast(Stage input, const Stage& consumer) {
  Stage exchange = Close(std::move(input), plan::Output::kBroadcast, 0, {});
  for (const PlacedFragment::Instance& instance : consumer.instances)
    AddStream(0, exchange.instances.emplace_back(PlacedFragment::Instance{instance.backend}).assignment);
  return exchange;
}

DistributedPlan StageBuilder::Finish(Stage top) && {
  gatherer = nullptr;
  plan_.root = Gather(std::move(top)).node;
  return std::move(plan_);
}

}  // namespace trawl::fe
