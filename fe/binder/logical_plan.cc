#include "fe/binder/logical_plan.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "core/expr/build.h"

namespace trawl::fe::logical {

ColumnId Columns::Add(ColumnDef column, Origin origin) {
  if (origin.table && column.type.element() == kJson) origins_[columns_.size()] = std::move(origin);
  columns_.push_back(std::move(column));
  return columns_.size() - 1;
}

Columns::Origin Columns::OriginOf(const Expr& expr) const {
  return expr.is_column() && origins_.contains(expr.column) ? origins_.at(expr.column) : Origin();
}

size_t Columns::SharedId(const std::string& view) {
  const auto known = view.empty() ? shared_ids_.end() : shared_ids_.find(view);
  return (known != shared_ids_.end() ? known : shared_ids_.emplace(view, shared_ids_.size()))->second;
}

ColumnId Columns::AddFor(const Expr& expr) {
  constexpr size_t kMaxNamedNodes = 100;
  return Add(
      {expr.nodes > kMaxNamedNodes ? fmt::format("expr{}", columns_.size()) : Abbreviate(ToSql(expr)), expr.type},
      OriginOf(expr));
}

ExprPtr Columns::Reference(ColumnId id) const { return MakeColumn(id, columns_[id].type); }

ExprList Columns::References(const std::vector<ColumnId>& ids) const {
  ExprList references(ids.size());
  std::ranges::transform(ids, references.begin(), [&](ColumnId id) { return Reference(id); });
  return references;
}

std::string Columns::ToSql(const Expr& expr) const {
  return trawl::ToSql(expr, [&](ColumnId id) { return columns_[id].name; });
}

void Columns::CountSteps(size_t steps) {
  if ((steps_ += steps) > kMaxSteps)
    Fail(ErrorCode::kNotSupported,
         "The statement has more than {} queries and steps, once its views and subqueries are written out", kMaxSteps);
}

void Project::PassOn(ColumnId id, const Columns& columns) {
  if (std::ranges::count(outputs, id) > 0) return;
  outputs.push_back(id);
  for (ExprList& projection : projections) projection.push_back(columns.Reference(id));
}

ExprPtr Aggregate::AddKey(const ExprPtr& key, Columns& columns) {
  const ColumnId id = columns.AddFor(*key);
  outputs.insert(outputs.begin() + std::ssize(keys), id);
  keys.push_back(key);
  return columns.Reference(id);
}

void Join::AddNullSafeKeys(const ExprList& left, const ExprList& right) {
  left_null_safe_keys.insert(left_null_safe_keys.end(), left.begin(), left.end());
  right_null_safe_keys.insert(right_null_safe_keys.end(), right.begin(), right.end());
}

std::vector<ColumnId> Node::outputs() const {
  if (const auto* join = std::get_if<Join>(&step)) {
    std::vector<ColumnId> all = inputs[0]->outputs();
    if (GivesRightColumns(join->kind)) std::ranges::copy(inputs[1]->outputs(), std::back_inserter(all));
    if (join->kind == JoinKind::kMark) all.push_back(join->mark);
    std::erase_if(all, [&](ColumnId id) { return join->needed && !join->needed->contains(id); });
    return all;
  }
  if (const auto* window = std::get_if<Window>(&step)) {
    std::vector<ColumnId> all = inputs[0]->outputs();
    all.insert(all.end(), window->results.begin(), window->results.end());
    return all;
  }
  if (const auto* unnest = std::get_if<Unnest>(&step)) {
    std::vector<ColumnId> all = inputs[0]->outputs();
    for (const auto* added : {&unnest->results, &unnest->member_ids})
      all.insert(all.end(), added->begin(), added->end());
    return all;
  }
  return std::visit(
      [&](const auto& kind) {
        if constexpr (requires { kind.outputs; }) {
          return kind.outputs;
        } else {
          return inputs[0]->outputs();
        }
      },
      step);
}

ColumnSet Node::output_set() const {
  const std::vector<ColumnId> ids = outputs();
  return {ids.begin(), ids.end()};
}

NodePtr MakeNode(Node::Step step, NodePtr input) {
  auto node = std::make_unique<Node>(Node{std::move(step)});
  if (input) node->inputs.push_back(std::move(input));
  return node;
}

NodePtr MakeOneRow() { return MakeNode(Values{{}, {{}, 1}}); }

NodePtr MakeRowNumbers(WindowSpec window, NodePtr input, Columns& columns) {
  const ColumnId counted = columns.Add({"TRUE", kBoolean});
  Project project{{counted}, {{MakeBoolean(true)}}};
  for (const ColumnId id : input->outputs()) project.PassOn(id, columns);
  window.calls = {{WindowCall::Kind::kAggregate, counted, {FrameEdge::Kind::kRows, -FrameEdge::kUnbounded}, {}}};
  return MakeNode(Window{std::move(window), {columns.Add({"row_number() OVER", kBigInt})}},
                  MakeNode(std::move(project), std::move(input)));
}

NodePtr MakeJoin(Join join, NodePtr left, NodePtr right) {
  NodePtr node = MakeNode(std::move(join), std::move(left));
  node->inputs.push_back(std::move(right));
  return node;
}

NodePtr Clone(const Node& node, Columns& columns) {
  columns.CountSteps(1);
  NodePtr copy = MakeNode(node.step);
  copy->rows = node.rows;
  for (const NodePtr& input : node.inputs) copy->inputs.push_back(Clone(*input, columns));
  return copy;
}

void CheckDepth(const Node& node, size_t levels_above) {
  constexpr size_t kMaxDepth = 1000;
  if (levels_above > kMaxDepth)
    Fail(ErrorCode::kNotSupported, "The statement's joins and other steps are more than {} deep", kMaxDepth);
  for (const NodePtr& input : node.inputs) CheckDepth(*input, levels_above + 1);
}

bool IsRepeatable(const Node& node) {
  if (const auto* scan = std::get_if<Scan>(&node.step)) return !scan->table->is_live();
  return Match(
      node.step, [](const Aggregate&) { return false; }, [](const Window&) { return false; },
      [](const Limit&) { return false; }, [](const Reuse&) { return false; },
      [&](const auto&) {
        return std::ranges::all_of(node.inputs, [](const NodePtr& input) { return IsRepeatable(*input); });
      });
}

void ShareIfClosed(NodePtr& node, size_t id) {
  if (FreeColumns(*node).empty()) node = MakeNode(Shared{id, true}, std::move(node));
}

std::vector<ExprPtr*> ExprsOf(Node& node) {
  std::vector<ExprPtr*> exprs;
  const auto add_all = [&](ExprList& list) {
    for (ExprPtr& expr : list) exprs.push_back(&expr);
  };
  Match(
      node.step,  //
      [&](Filter& filter) { add_all(filter.conjuncts); },
      [&](Project& project) { std::ranges::for_each(project.projections, add_all); },
      [&](Unnest& unnest) { add_all(unnest.spec.arrays); },
      [&](Join& join) {
        for (ExprList* list : {&join.conditions, &join.left_null_safe_keys, &join.right_null_safe_keys}) add_all(*list);
      },
      [&](Aggregate& aggregate) {
        add_all(aggregate.keys);
        for (Aggregate::Call& call : aggregate.calls) {
          exprs.push_back(&call.argument);
          add_all(call.distinct);
        }
      },
      [](auto&) {});
  return exprs;
}

ExprPtr Rename(const ExprPtr& expr, const std::vector<ColumnId>& from, const std::vector<ColumnId>& to) {
  return RenumberColumns(expr, [&](ColumnId id) { return to[std::ranges::find(from, id) - from.begin()]; });
}

ColumnSet ColumnsOf(const Expr& expr) {
  ColumnSet columns;
  CollectColumns(expr, columns);
  return columns;
}

ColumnSet FreeColumns(const Node& node) {
  ColumnSet used;
  for (const ExprPtr* expr : ExprsOf(const_cast<Node&>(node))) CollectColumns(**expr, used);
  for (const NodePtr& input : node.inputs) {
    for (const ColumnId id : input->outputs()) used.erase(id);
  }
  for (const NodePtr& input : node.inputs) used.merge(FreeColumns(*input));
  return used;
}

const Expr* ColumnUnderWidening(const Expr& expr) {
  if (!expr.is_call("cast")) return expr.is_column() ? &expr : nullptr;
  const Expr& operand = *expr.children[0];
  const auto is_number = [](Type type) { return type.is_exact() && type != kBoolean; };
  const bool widens = is_number(expr.type) && is_number(operand.type) && expr.type.scale >= operand.type.scale &&
                      expr.type.integer_digits() >= operand.type.integer_digits();
  return widens ? ColumnUnderWidening(operand) : nullptr;
}

bool Overlap(const ColumnSet& a, const ColumnSet& b) {
  return std::ranges::any_of(a, [&](ColumnId id) { return b.contains(id); });
}

bool UsesOnly(const Expr& expr, const ColumnSet& columns) {
  if (expr.is_column()) return columns.contains(expr.column);
  return std::ranges::all_of(expr.children, [&](const ExprPtr& child) { return UsesOnly(*child, columns); });
}

std::optional<std::pair<ExprPtr, ExprPtr>> AsJoinKeys(const Expr& condition, const ColumnSet& left,
                                                      const ColumnSet& right) {
  for (size_t side = 0; condition.is_call("=") && side < 2; ++side) {
    const ExprPtr& ours = condition.children[side];
    const ExprPtr& theirs = condition.children[1 - side];
    if (!ours->is_literal() && !theirs->is_literal() && UsesOnly(*ours, left) && UsesOnly(*theirs, right))
      return std::pair(ours, theirs);
  }
  return std::nullopt;
}

}  // namespace trawl::fe::logical
