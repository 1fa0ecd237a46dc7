#include <algorithm>
#include <array>

#include "core/expr/build.h"
#include "core/expr/evaluate.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::Node;
using logical::NodePtr;

constexpr double kMaxExpectedRows = 10'000;
constexpr size_t kMaxRows = 20'000;
constexpr size_t kMaxBytes = 8 << 20;
// A scan is worth a further round of calls if it is this large, and this much larger than the other side.
constexpr double kLeastScanRows = 10'000;
constexpr double kLeastRatio = 20;

// The scan that `key` comes from, if dropping its rows drops only those that they would become here. `key` is then
// over that scan.
Node* ScanOf(ExprPtr& key, Node& node) {
  if (node.As<logical::Scan>() != nullptr) return key->is_literal() ? nullptr : &node;
  if (const auto* join = node.As<logical::Join>()) {
    const std::array is_never_padded = {!KeepsUnmatchedRight(join->kind),
                                        join->kind == JoinKind::kInner || join->kind == JoinKind::kRight};
    for (size_t side = 0; side < 2; ++side) {
      if (is_never_padded[side] && logical::UsesOnly(*key, node.inputs[side]->output_set()))
        return ScanOf(key, *node.inputs[side]);
    }
    return nullptr;
  }
  if (node.As<logical::Filter>() == nullptr) key = PassThrough(key, node);
  return key ? ScanOf(key, node.input()) : nullptr;
}

class ScanNarrower {
 public:
  ScanNarrower(logical::Columns& columns, bool is_forced, const PlanRunner& run)
      : columns_(columns), is_forced_(is_forced), run_(run) {}

  void Visit(Node& node) {
    const auto* join = node.As<logical::Join>();
    if (join == nullptr || was_misled_) return;
    const size_t small = node.inputs[0]->rows < node.inputs[1]->rows ? 0 : 1;
    const bool drops_left =
        join->kind == JoinKind::kInner || join->kind == JoinKind::kSemi || join->kind == JoinKind::kRight;
    if (small == 1 ? !drops_left : KeepsUnmatchedRight(join->kind)) return;
    const bool keeps_most = small == 1 && node.rows * 2 > node.inputs[0]->rows;
    if (!is_forced_ && (keeps_most || node.inputs[small]->rows > kMaxExpectedRows)) return;

    const std::vector<Target> targets = TargetsOf(*join, *node.inputs[small], *node.inputs[1 - small]);
    if (targets.empty()) return;
    was_misled_ = !ReplaceByItsRows(node.inputs[small]);
    if (was_misled_) return;
    for (const Target& target : targets) Narrow(target, *node.inputs[small]->As<logical::Values>());
  }

 private:
  struct Target {
    ExprPtr small_key;
    ExprPtr scan_key;
    logical::Scan* scan;
  };

  std::vector<Target> TargetsOf(const logical::Join& join, const Node& small, Node& large) const {
    std::vector<Target> targets;
    for (const ExprPtr& condition : join.conditions) {
      auto keys = logical::AsJoinKeys(*condition, small.output_set(), large.output_set());
      if (!keys || keys->first->type.is_json_text()) continue;
      Node* scan = ScanOf(keys->second, large);
      if (scan != nullptr && (is_forced_ || scan->rows >= std::max(kLeastScanRows, kLeastRatio * small.rows)))
        targets.push_back({keys->first, keys->second, scan->As<logical::Scan>()});
    }
    return targets;
  }

  // The join then meets the very rows that the filter was made from. Returns false if they are too many.
  bool ReplaceByItsRows(NodePtr& node) {
    if (const auto* values = node->As<logical::Values>()) return values->rows.rows <= kMaxRows;
    const std::vector<logical::ColumnId> ids = node->outputs();
    std::vector<Type> types(ids.size());
    std::ranges::transform(ids, types.begin(), [&](logical::ColumnId id) { return columns_[id].type; });
    NodePtr copy =
        logical::MakeNode(logical::Project{ids, {columns_.References(ids)}}, logical::Clone(*node, columns_));
    logical::Plan plan{logical::MakeNode(logical::Limit{0, kMaxRows + 1}, std::move(copy)), columns_};
    BatchBuilder rows(types);
    run_(plan, [&](const Batch& batch) {
      if (rows.bytes() <= kMaxBytes) rows.Append(batch);
    });
    if (rows.rows() > kMaxRows || rows.bytes() > kMaxBytes) return false;
    const auto count = static_cast<double>(rows.rows());
    node = logical::MakeNode(logical::Values{ids, rows.Finish()});
    node->rows = count;
    return true;
  }

  static void Narrow(const Target& target, const logical::Values& values) {
    const auto position = [&](logical::ColumnId id) {
      return std::ranges::find(values.outputs, id) - values.outputs.begin();
    };
    ExprList keys;
    if (values.rows.rows > 0) {
      const Column column = Evaluate(*RenumberColumns(target.small_key, position), values.rows);
      for (size_t row = 0; row < column.size(); ++row) {
        if (!column.IsNull(row)) keys.push_back(MakeLiteral(column.type(), column.ValueAt(row)));
      }
    }
    target.scan->conjuncts.push_back(MakeIn(target.scan_key, keys));
    target.scan->conjuncts = SplitConjuncts(MakeAnd(target.scan->conjuncts));
  }

  logical::Columns& columns_;
  const bool is_forced_;
  const PlanRunner& run_;
  bool was_misled_ = false;  // by an estimate; those of the joins above rest on it
};

}  // namespace

void NarrowScans(logical::Plan& plan, bool is_forced, const PlanRunner& run) {
  ScanNarrower narrower(plan.columns, is_forced, run);
  VisitUpwards(plan.root, [&](NodePtr& node) { narrower.Visit(*node); });
}

}  // namespace trawl::fe
