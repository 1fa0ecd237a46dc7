#include <algorithm>
#include <array>
#include <map>

#include "core/expr/build.h"
#include "fe/optimizer/rules.h"

namespace trawl::fe {
namespace {

using logical::ColumnId;
using logical::Node;

// Tests of one column that all of a node's rows pass. None can fail, or see a difference between equal values.
using Facts = std::map<ColumnId, ExprList>;

bool IsPlainTest(const Expr& expr) {
  constexpr auto kTests = std::to_array<std::string_view>({"=", "!=", "<", "<=", ">", ">=", "in", "like", "not"});
  if (expr.is_literal() || logical::ColumnUnderWidening(expr) != nullptr) return true;
  return (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr || std::ranges::count(kTests, expr.function) > 0) &&
         std::ranges::all_of(expr.children, [](const ExprPtr& child) { return IsPlainTest(*child); });
}

// The same test of another column, which may be a number of another width.
ExprPtr Transfer(const ExprPtr& test, const ExprPtr& column) {
  if (test->is_literal()) return test;
  if (logical::ColumnUnderWidening(*test) != nullptr) return column;
  ExprList parts;
  for (const ExprPtr& child : test->children) parts.push_back(Transfer(child, column));
  if (test->kind != ExprKind::kCall) return MakeTyped(test->kind, kBoolean, "", parts);
  return test->is_call("in") ? MakeIn(parts[0], {parts.begin() + 1, parts.end()}) : MakeCall(test->function, parts);
}

constexpr size_t kMaxFacts = 16;  // of one column

void AddFacts(const ExprList& conjuncts, Facts& facts) {
  constexpr size_t kMaxNodes = 10'000;
  for (const ExprPtr& conjunct : conjuncts) {
    if (conjunct->nodes > kMaxNodes || !IsPlainTest(*conjunct)) continue;
    if (const logical::ColumnSet used = logical::ColumnsOf(*conjunct);
        used.size() == 1 && facts[*used.begin()].size() < kMaxFacts)
      FindOrAppend(facts[*used.begin()], conjunct);
  }
}

// Gives `to` what is known of `from`, which it equals. Returns what is new.
ExprList Share(const Expr& from, const Expr& to, Facts& facts) {
  ExprList added;
  const ExprList known = facts[from.column];
  ExprList& theirs = facts[to.column];
  for (size_t i = 0; i < known.size() && theirs.size() < kMaxFacts; ++i) {
    const ExprPtr test = Transfer(known[i], MakeColumn(to.column, to.type));
    const size_t count = theirs.size();
    if (!test->is_literal() && FindOrAppend(theirs, test) == count) added.push_back(test);
  }
  return added;
}

Facts Renamed(Facts facts, std::span<const ColumnId> outputs, const ExprList& definitions) {
  Facts renamed;
  for (size_t i = 0; i < definitions.size(); ++i) {
    if (!definitions[i]->is_column() || !facts.contains(definitions[i]->column)) continue;
    for (const ExprPtr& test : facts[definitions[i]->column])
      renamed[outputs[i]].push_back(RenumberColumns(test, [&](ColumnId) { return outputs[i]; }));
  }
  return renamed;
}

class Inferrer {
 public:
  bool has_added = false;

  Facts Visit(Node& node) {
    std::vector<Facts> inputs;
    inputs.reserve(node.inputs.size());
    for (const logical::NodePtr& input : node.inputs) inputs.push_back(Visit(*input));
    if (const auto* join = node.As<logical::Join>()) return VisitJoin(node, *join, inputs);
    Facts facts = inputs.size() == 1 ? std::move(inputs[0]) : Facts();
    if (const auto* scan = node.As<logical::Scan>()) AddFacts(scan->conjuncts, facts);
    if (const auto* filter = node.As<logical::Filter>()) AddFacts(filter->conjuncts, facts);
    if (const auto* aggregate = node.As<logical::Aggregate>())
      return Renamed(std::move(facts), aggregate->outputs, aggregate->keys);
    const auto* project = node.As<logical::Project>();
    if (project == nullptr) return facts;
    return project->projections.size() == 1 ? Renamed(std::move(facts), project->outputs, project->projections[0])
                                            : Facts();
  }

 private:
  Facts VisitJoin(Node& node, const logical::Join& join, std::vector<Facts>& inputs) {
    if (join.kind == JoinKind::kFull) return {};
    const std::array sides = {node.inputs[0]->output_set(), node.inputs[1]->output_set()};
    Facts all = std::move(inputs[0]);
    all.merge(inputs[1]);
    for (const ExprPtr& condition : join.conditions) {
      const auto keys = logical::AsJoinKeys(*condition, sides[0], sides[1]);
      const Expr* left = keys ? logical::ColumnUnderWidening(*keys->first) : nullptr;
      const Expr* right = keys ? logical::ColumnUnderWidening(*keys->second) : nullptr;
      if (left == nullptr || right == nullptr) continue;
      if (join.kind == JoinKind::kInner || join.kind == JoinKind::kSemi)
        Filter(node.inputs[0], Share(*right, *left, all));
      Filter(node.inputs[1], Share(*left, *right, all));
    }
    if (join.kind != JoinKind::kInner)
      std::erase_if(all, [&](const auto& entry) { return !sides[0].contains(entry.first); });
    return all;
  }

  void Filter(logical::NodePtr& node, const ExprList& tests) {
    has_added |= !tests.empty();
    if (!tests.empty()) node = logical::MakeNode(logical::Filter{tests}, std::move(node));
  }
};

}  // namespace

// What is pushed down one join may go on across another in the next round.
void InferFilters(logical::Plan& plan) {
  constexpr int kMaxRounds = 8;
  for (int round = 0; round < kMaxRounds; ++round) {
    Inferrer inferrer;
    inferrer.Visit(*plan.root);
    if (!inferrer.has_added) return;
    PushFilters(plan);
  }
}

}  // namespace trawl::fe
