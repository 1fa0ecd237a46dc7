#include "fe/coordinator/join_stage.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/expr/build.h"

namespace trawl::fe {
namespace {

// Below this, what a shuffle costs in streams is more than it can save in rows.
constexpr double kAlwaysBroadcastRows = 50'000;
constexpr double kRowsPerBroadcastKey = 8;

struct Side {
  Stage stage;
  double rows;
  ExprList keys;
};

class JoinPlanner {
 public:
  JoinPlanner(const logical::Node& node, Stage left, Stage right, JoinDistribution distribution, StageBuilder& stages)
      : join_(std::get<logical::Join>(node.step)),
        outputs_(node.outputs()),
        needed_(outputs_.begin(), outputs_.end()),
        left_{std::move(left), node.inputs[0]->rows, join_.left_null_safe_keys},
        right_{std::move(right), node.inputs[1]->rows, join_.right_null_safe_keys},
        distribution_(distribution),
        stages_(stages) {
    const std::array sides = {node.inputs[0]->output_set(), node.inputs[1]->output_set()};
    for (const ExprPtr& condition : join_.conditions) {
      if (const auto pair = logical::AsJoinKeys(*condition, sides[0], sides[1])) {
        left_.keys.push_back(pair->first);
        right_.keys.push_back(pair->second);
      } else {
        others_.push_back(condition);
        CollectColumns(*condition, needed_);
      }
    }
    spec_ = {join_.kind, left_.keys.size(), join_.left_null_safe_keys.size()};
  }

  Stage Plan() && {
    TurnIfLeftIsSmaller();
    const size_t placing_keys = PutPlacingKeysFirst();
    for (Side* side : {&left_, &right_}) side->stage = stages_.KeysFirst(std::move(side->stage), side->keys, needed_);
    if (!left_.stage.instances.empty()) BringTogether(placing_keys);

    Stage both{{}, left_.stage.layout};
    both.layout.insert(both.layout.end(), right_.stage.layout.begin(), right_.stage.layout.end());
    if (!others_.empty()) spec_.condition = MakeAnd(both.ByPosition(others_));
    for (const logical::ColumnId id : outputs_)
      spec_.outputs.push_back(join_.kind == JoinKind::kMark && id == join_.mark ? left_.stage.layout.size()
                                                                                : both.PositionOf(id));
    Partitioning partitioning = ResultPartitioning();
    Stage joined = stages_.Above(std::move(left_.stage), spec_, &outputs_);
    StageBuilder::AddInput(std::move(right_.stage), joined);
    joined.partitioning = std::move(partitioning);
    return joined;
  }

 private:
  // The optimizer has done so for the kinds that it can write either way round.
  void TurnIfLeftIsSmaller() {
    const bool is_large = right_.rows > kAlwaysBroadcastRows || distribution_ == JoinDistribution::kShuffle;
    if ((spec_.kind != JoinKind::kSemi && spec_.kind != JoinKind::kAnti) || spec_.keys == 0 || !is_large ||
        right_.rows < 2 * left_.rows)
      return;
    std::swap(left_, right_);
    spec_.kind = spec_.kind == JoinKind::kSemi ? JoinKind::kRightSemi : JoinKind::kRightAnti;
  }

  // Returns how many of the keys have put the left's rows where they are; 0 if others have.
  size_t PutPlacingKeysFirst() {
    const std::optional<std::vector<size_t>> placing = left_.stage.partitioning.Among(left_.keys);
    if (!placing || spec_.null_safe_keys > 0 || distribution_ != JoinDistribution::kAuto) return 0;
    for (Side* side : {&left_, &right_}) {
      ExprList keys;
      for (const size_t key : *placing) keys.push_back(side->keys[key]);
      for (size_t key = 0; key < side->keys.size(); ++key) {
        if (std::ranges::count(*placing, key) == 0) keys.push_back(side->keys[key]);
      }
      side->keys = std::move(keys);
    }
    spec_.keys = left_.keys.size();
    return placing->size();
  }

  static bool IsPlacedByFirst(const Side& side, size_t keys) {
    const std::optional<std::vector<size_t>> placing = side.stage.partitioning.Among(side.keys);
    return placing && std::ranges::equal(*placing, AllRows(keys));
  }

  bool IsColocated(size_t keys) const {
    const auto backend = [](const PlacedFragment::Instance& instance) { return instance.backend.id; };
    return IsPlacedByFirst(right_, keys) && left_.stage.partitioning.IsAlignedWith(right_.stage.partitioning) &&
           std::ranges::equal(left_.stage.instances, right_.stage.instances, {}, backend, backend);
  }

  bool PrefersShuffle() const {
    if (spec_.keys == 0) return false;
    if (MarksRightRows(spec_.kind) || distribution_ != JoinDistribution::kAuto)
      return MarksRightRows(spec_.kind) || distribution_ == JoinDistribution::kShuffle;
    return right_.rows > kAlwaysBroadcastRows &&
           right_.rows * static_cast<double>(stages_.backends().size()) > left_.rows + right_.rows;
  }

  // Broadcasts the right's keys alone, so that only the left rows that match are shuffled.
  void DropLeftRowsWithNoMatch() {
    const Stage shared = stages_.Share(std::move(right_.stage));
    right_.stage = stages_.Reuse(shared);

    Stage keys = stages_.Broadcast(
        stages_.KeysFirst(stages_.Reuse(shared), stages_.FirstColumns(shared, spec_.keys), {}), left_.stage);
    JoinSpec semi{.kind = JoinKind::kSemi,
                  .keys = spec_.keys,
                  .null_safe_keys = spec_.null_safe_keys,
                  .outputs = std::vector<size_t>(left_.stage.layout.size()),
                  .shares_table = true};
    std::iota(semi.outputs.begin(), semi.outputs.end(), 0);
    left_.stage = stages_.Above(std::move(left_.stage), std::move(semi));
    StageBuilder::AddInput(std::move(keys), left_.stage);
  }

  void BringTogether(size_t placing_keys) {
    Stage& left = left_.stage;
    Stage& right = right_.stage;
    if (placing_keys > 0) {
      spec_.shares_table = left.partitioning.is_by_bucket();
      if (IsColocated(placing_keys)) return;
      right = spec_.shares_table ? stages_.ShuffleToBuckets(std::move(right), left)
                                 : stages_.Shuffle(std::move(right), placing_keys);
    } else if (PrefersShuffle()) {
      if (MarksRightRows(spec_.kind) && spec_.kind != JoinKind::kFull && left.is_spread() &&
          right_.rows * kRowsPerBroadcastKey < left_.rows)
        DropLeftRowsWithNoMatch();
      left = stages_.Shuffle(std::move(left), spec_.keys);
      if (right.partitioning.is_by_bucket() || !IsPlacedByFirst(right_, spec_.keys))
        right = stages_.Shuffle(std::move(right), spec_.keys);
    } else {
      spec_.shares_table = true;
      if (MarksRightRows(spec_.kind)) left = stages_.Gather(std::move(left));
      right = stages_.Broadcast(std::move(right), left);
    }
  }

  // A right row that matches nothing has no left key, and may have been sent anywhere.
  Partitioning ResultPartitioning() const {
    const bool gives_unmatched_right = MarksRightRows(spec_.kind) && spec_.kind != JoinKind::kRightSemi;
    Partitioning result = gives_unmatched_right ? Partitioning() : left_.stage.partitioning;
    if (spec_.kind == JoinKind::kRightSemi) result.scan.reset();
    for (size_t i = 0; (spec_.kind == JoinKind::kInner || spec_.kind == JoinKind::kRightSemi) && i < spec_.keys; ++i)
      result.Equate(*left_.keys[i], *right_.keys[i]);
    return result;
  }

  const logical::Join& join_;
  const std::vector<logical::ColumnId> outputs_;
  logical::ColumnSet needed_;
  Side left_;
  Side right_;
  ExprList others_;  // the conditions that are not keys
  JoinSpec spec_;
  const JoinDistribution distribution_;
  StageBuilder& stages_;
};

}  // namespace

Stage JoinStages(const logical::Node& node, Stage left, Stage right, JoinDistribution distribution,
                 StageBuilder& stages) {
  return JoinPlanner(node, std::move(left), std::move(right), distribution, stages).Plan();
}

}  // namespace trawl::fe
