#include <algorithm>
#include <array>

#include "core/exec/group_table.h"
#include "core/expr/bloom_filter.h"
#include "core/expr/build.h"
#include "core/expr/evaluate.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::Node;
using logical::NodePtr;

// Where a row that is kept costs much, as from Elasticsearch, a larger side is worth it.
constexpr double kMaxExpectedRows = 10'000;
constexpr double kMaxExpectedRowsForCostlyScan = 200'000;
constexpr size_t kMaxBytes = 32 << 20;
constexpr size_t kMaxListedKeys = 20'000;
// A scan is worth a further round of calls if it is this large, and this much larger than the other side.
constexpr double kLeastScanRows = 10'000;
constexpr double kLeastRatio = 20;

struct KeyedScan {
  Node* scan;
  ExprPtr key;
  bool is_far;  // its rows are grouped, sorted or sent on before they meet the join
};

// The scans that `key` comes from, where dropping their rows drops only those that they would become here.
void FindScans(ExprPtr key, Node& node, bool is_far, std::vector<KeyedScan>& found) {
  if (key->is_literal()) return;
  if (node.As<logical::Scan>() != nullptr) return found.push_back({&node, key, is_far});
  if (const auto* join = node.As<logical::Join>()) {
    const std::array is_never_padded = {!KeepsUnmatchedRight(join->kind),
                                        join->kind == JoinKind::kInner || join->kind == JoinKind::kRight};
    for (size_t side = 0; side < 2; ++side) {
      if (is_never_padded[side] && logical::UsesOnly(*key, node.inputs[side]->output_set()))
        FindScans(key, *node.inputs[side], is_far || side == 1, found);
    }
  } else if (const auto* all = node.As<logical::Union>()) {
    for (const NodePtr& input : node.inputs)
      FindScans(logical::Rename(key, all->outputs, input->outputs()), *input, true, found);
  } else {
    if (node.As<logical::Filter>() == nullptr) key = PassThrough(key, node);
    if (key)
      FindScans(key, node.input(),
                is_far || node.As<logical::Aggregate>() != nullptr || node.As<logical::Window>() != nullptr, found);
  }
}

ExprPtr ExtremeOf(AggregateKind kind, const Column& values) {
  const std::unique_ptr<Accumulator> extreme = Accumulator::Make(kind, values.type());
  extreme->GrowTo(1);
  extreme->Update(values, {});
  return MakeLiteral(values.type(), extreme->Finish().ValueAt(0));
}

// A test that `key` passes if it is one of the values.
ExprPtr TestFor(const ExprPtr& key, const Column& values, bool is_for_server) {
  GroupTable groups(std::array{values.type()});
  groups.FindOrAdd({{values}, values.size()});
  const Column distinct = groups.TakeKeys().columns[0];
  if (distinct.size() > kMaxListedKeys)
    return MakeAnd({MakeCall(">=", {key, ExtremeOf(AggregateKind::kMin, distinct)}),
                    MakeCall("<=", {key, ExtremeOf(AggregateKind::kMax, distinct)}),
                    is_for_server ? MakeBoolean(true) : MakeBloomTest(key, distinct)});
  ExprList keys;
  for (size_t row = 0; row < distinct.size(); ++row) {
    if (!distinct.IsNull(row)) keys.push_back(MakeLiteral(distinct.type(), distinct.ValueAt(row)));
  }
  return MakeIn(key, keys);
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
    // Shared rows are for the query that makes them.
    if ((keeps_most && !is_forced_) || logical::Contains<logical::Shared, logical::Reuse>(*node.inputs[small])) return;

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
      std::vector<KeyedScan> found;
      FindScans(keys->second, large, false, found);
      for (const auto& [node, key, is_far] : found) {
        auto* scan = node->As<logical::Scan>();
        const bool pays =
            node->rows >= std::max(kLeastScanRows, kLeastRatio * small.rows) &&
            small.rows <= (scan->table->is_live() || is_far ? kMaxExpectedRowsForCostlyScan : kMaxExpectedRows);
        if (pays || is_forced_) targets.push_back({keys->first, key, scan});
      }
    }
    return targets;
  }

  // The join then meets the very rows that the filter was made from. Returns false if they are too many.
  bool ReplaceByItsRows(NodePtr& node) {
    if (node->As<logical::Values>() != nullptr) return true;
    const auto max_rows =
        static_cast<size_t>(2 * std::clamp(node->rows, kMaxExpectedRows, kMaxExpectedRowsForCostlyScan));
    const std::vector<logical::ColumnId> ids = node->outputs();
    std::vector<Type> types(ids.size());
    std::ranges::transform(ids, types.begin(), [&](logical::ColumnId id) { return columns_[id].type; });
    NodePtr copy =
        logical::MakeNode(logical::Project{ids, {columns_.References(ids)}}, logical::Clone(*node, columns_));
    logical::Plan plan{logical::MakeNode(logical::Limit{0, max_rows + 1}, std::move(copy)), columns_};
    BatchBuilder rows(types);
    run_(plan, [&](const Batch& batch) {
      if (rows.bytes() <= kMaxBytes) rows.Append(batch);
    });
    if (rows.rows() > max_rows || rows.bytes() > kMaxBytes) return false;
    const auto count = static_cast<double>(rows.rows());
    node = logical::MakeNode(logical::Values{ids, rows.Finish()});
    node->rows = count;
    return true;
  }

  static void Narrow(const Target& target, const logical::Values& values) {
    const auto position = [&](logical::ColumnId id) {
      return std::ranges::find(values.outputs, id) - values.outputs.begin();
    };
    // It is selective and quick, and so goes first if it cannot fail.
    ExprList& conjuncts = target.scan->conjuncts;
    conjuncts.insert(logical::ColumnUnderWidening(*target.scan_key) != nullptr ? conjuncts.begin() : conjuncts.end(),
                     values.rows.rows == 0
                         ? MakeBoolean(false)
                         : TestFor(target.scan_key, Evaluate(*RenumberColumns(target.small_key, position), values.rows),
                                   target.scan->table->is_live()));
    conjuncts = SplitConjuncts(MakeAnd(conjuncts));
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
