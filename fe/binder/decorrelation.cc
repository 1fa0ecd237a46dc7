#include "fe/binder/decorrelation.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/expr/build.h"

namespace trawl::fe {
namespace {

using logical::ColumnId;
using logical::ColumnSet;
using logical::Node;
using logical::NodePtr;

// With no rows, a count is 0 where an outer join would make it NULL.
ExprPtr AfterOuterJoin(const ExprPtr& expr, const logical::Aggregate& aggregate) {
  const std::span ids = std::span(aggregate.outputs).subspan(aggregate.keys.size());
  return ReplaceColumns(expr, [&](const Expr& column) -> ExprPtr {
    const size_t call = std::ranges::find(ids, column.column) - ids.begin();
    if (call == ids.size() || aggregate.calls[call].kind != AggregateKind::kCount) return nullptr;
    return MakeCoalesce({MakeColumn(column.column, column.type), MakeLiteral(kBigInt, Value::Integer(0))});
  });
}

// A copy of a plan must give every row that the plan does, but a LIMIT may choose others, so it goes. `may_grow` says
// that more rows here take none away above.
void MakeCopyComplete(NodePtr& node, bool may_grow) {
  const auto* scan = node->As<logical::Scan>();
  const bool is_limit = node->As<logical::Limit>() != nullptr;
  const char* culprit = is_limit && !may_grow ? "a LIMIT" : nullptr;
  if (scan != nullptr && scan->table->is_live()) culprit = "an Elasticsearch table";
  if (node->As<logical::Window>() != nullptr) culprit = "a window function";
  if (culprit != nullptr) {
    Fail(ErrorCode::kNotSupported,
         "This subquery needs the outer query's rows twice, and {} may give others the second time. Tie it to the "
         "outer query by equalities in its WHERE",
         culprit);
  }
  const auto* join = node->As<logical::Join>();
  may_grow &= node->As<logical::Aggregate>() == nullptr && (join == nullptr || join->kind == JoinKind::kInner);
  for (NodePtr& input : node->inputs) MakeCopyComplete(input, may_grow);
  if (is_limit) node = std::move(node->inputs[0]);
}

class Decorrelator {
 public:
  Decorrelator(const Node& subquery, const Node& domain, logical::Columns& columns)
      : domain_(domain), columns_(columns) {
    const ColumnSet used = logical::FreeColumns(subquery);
    for (const ColumnId id : domain.outputs()) {
      if (used.contains(id)) outer_.insert(id);
    }
  }

  bool IsCorrelated(const Node& node) const {
    return !outer_.empty() && logical::Overlap(logical::FreeColumns(node), outer_);
  }

  // Takes the correlated conjuncts out of the tree, and has it give the columns that they need. Returns false, with the
  // tree spoiled, if something else is correlated too, or they cannot pass a node.
  bool PullUp(NodePtr& node, ExprList& pulled) {
    if (!IsCorrelated(*node)) return true;
    if (auto* filter = node->As<logical::Filter>())
      return Take(filter->conjuncts, pulled) && PullUp(node->inputs[0], pulled);
    if (auto* join = node->As<logical::Join>(); join != nullptr && join->kind == JoinKind::kInner)
      Take(join->conditions, pulled);
    if (std::ranges::any_of(logical::ExprsOf(*node), [&](const ExprPtr* expr) { return UsesOuter(**expr); }))
      return false;
    if (const auto* join = node->As<logical::Join>()) {
      const bool can_pass_right = join->kind == JoinKind::kInner || !IsCorrelated(*node->inputs[1]);
      return join->kind != JoinKind::kFull && can_pass_right && PullUp(node->inputs[0], pulled) &&
             PullUp(node->inputs[1], pulled);
    }
    auto* project = node->As<logical::Project>();
    auto* aggregate = node->As<logical::Aggregate>();
    ExprList below;
    if ((project == nullptr && (aggregate == nullptr || aggregate->keys.empty())) || !PullUp(node->inputs[0], below))
      return false;
    if (aggregate != nullptr) return GroupAlsoBy(below, *aggregate, pulled);
    ColumnSet needed;
    for (const ExprPtr& conjunct : below) CollectColumns(*conjunct, needed);
    for (const ColumnId id : node->input().outputs()) {
      if (needed.contains(id)) project->PassOn(id, columns_);
    }
    pulled.insert(pulled.end(), below.begin(), below.end());
    return true;
  }

  // An equality can pass an aggregate, if its inner side becomes a key.
  bool GroupAlsoBy(const ExprList& conjuncts, logical::Aggregate& aggregate, ExprList& pulled) {
    for (const ExprPtr& conjunct : conjuncts) {
      if (!conjunct->is_call("=")) return false;
      const size_t outer_side = UsesOuter(*conjunct->children[0]) ? 0 : 1;
      const ExprPtr& inner = conjunct->children[1 - outer_side];
      if (UsesOuter(*inner) || !logical::UsesOnly(*conjunct->children[outer_side], outer_)) return false;
      pulled.push_back(MakeCall("=", {conjunct->children[outer_side], aggregate.AddKey(inner, columns_)}));
    }
    return true;
  }

  // Makes the tree give its rows for each combination of the outer columns' values, and returns the columns that hold
  // those.
  ExprList PushDomain(NodePtr& node) {
    if (!IsCorrelated(*node)) {
      NodePtr domain = NewDomain();
      ExprList values = columns_.References(domain->outputs());
      node = logical::MakeJoin({JoinKind::kInner}, std::move(domain), std::move(node));
      return values;
    }
    auto* join = node->As<logical::Join>();
    if (node->As<logical::Limit>() != nullptr || (join != nullptr && join->kind == JoinKind::kFull)) {
      Fail(ErrorCode::kNotSupported,
           "Trawl does not support LIMIT or FULL JOIN above a subquery's use of an outer column");
    }
    if (node->As<logical::Union>() != nullptr) return PushIntoUnion(*node);
    ExprList values = PushDomain(node->inputs[0]);
    for (ExprPtr* expr : logical::ExprsOf(*node)) *expr = WithValues(*expr, values);
    if (join != nullptr && IsCorrelated(*node->inputs[1])) join->AddNullSafeKeys(values, PushDomain(node->inputs[1]));
    if (auto* window = node->As<logical::Window>()) {
      for (const ExprPtr& value : values) window->spec.keys.insert(window->spec.keys.begin(), {value->column});
      window->spec.partition_keys += values.size();
    }
    if (auto* project = node->As<logical::Project>()) {
      for (const ExprPtr& value : values) project->PassOn(value->column, columns_);
    }
    auto* aggregate = node->As<logical::Aggregate>();
    if (aggregate == nullptr) return values;
    const bool is_of_all_rows = aggregate->keys.empty();
    for (ExprPtr& value : values) value = aggregate->AddKey(value, columns_);
    return is_of_all_rows ? AddEmptyGroups(node, values) : values;
  }

  ExprList outer_columns() const { return columns_.References({outer_.begin(), outer_.end()}); }

 private:
  bool UsesOuter(const Expr& expr) const { return logical::Overlap(logical::ColumnsOf(expr), outer_); }

  bool Take(ExprList& conjuncts, ExprList& pulled) const {
    std::ranges::copy_if(conjuncts, std::back_inserter(pulled), [&](const ExprPtr& one) { return UsesOuter(*one); });
    std::erase_if(conjuncts, [&](const ExprPtr& one) { return UsesOuter(*one); });
    return true;
  }

  ExprPtr WithValues(const ExprPtr& expr, const ExprList& values) const {
    return ReplaceColumns(expr, [&](const Expr& column) {
      const auto found = outer_.find(column.column);
      return found != outer_.end() ? values[std::distance(outer_.begin(), found)] : nullptr;
    });
  }

  NodePtr NewDomain() {
    logical::Aggregate distinct;
    for (const ExprPtr& column : outer_columns()) distinct.AddKey(column, columns_);
    NodePtr rows = logical::Clone(domain_, columns_);
    MakeCopyComplete(rows, true);
    return logical::MakeNode(std::move(distinct), std::move(rows));
  }

  // An aggregate of all rows gives a row even for the values that have none.
  ExprList AddEmptyGroups(NodePtr& node, const ExprList& keys) {
    const logical::Aggregate& aggregate = *node->As<logical::Aggregate>();
    NodePtr domain = NewDomain();
    ExprList values = columns_.References(domain->outputs());
    logical::Project project{{}, {{}}};
    for (const ColumnId id : std::span(aggregate.outputs).subspan(keys.size())) {
      project.outputs.push_back(id);
      project.projections[0].push_back(AfterOuterJoin(columns_.Reference(id), aggregate));
    }
    for (const ExprPtr& value : values) project.PassOn(value->column, columns_);
    node = logical::MakeNode(
        std::move(project), logical::MakeJoin({JoinKind::kLeft, {}, values, keys}, std::move(domain), std::move(node)));
    return values;
  }

  // Its inputs are projections, which pass the values on as their last columns.
  ExprList PushIntoUnion(Node& node) {
    for (NodePtr& input : node.inputs) {
      logical::Project project{{}, {{}}};
      for (const ColumnId id : input->outputs()) project.PassOn(id, columns_);
      for (const ExprPtr& value : PushDomain(input)) project.PassOn(value->column, columns_);
      input = logical::MakeNode(std::move(project), std::move(input));
    }
    std::vector<ColumnId>& outputs = node.As<logical::Union>()->outputs;
    ExprList values;
    for (const ColumnId id : outer_)
      values.push_back(columns_.Reference(outputs.emplace_back(columns_.Add(columns_[id]))));
    return values;
  }

  const Node& domain_;
  logical::Columns& columns_;
  ColumnSet outer_;  // those that the subquery uses
};

}  // namespace

void JoinSubquery(logical::Join join, NodePtr subquery, const Node& domain, logical::Columns& columns, NodePtr& outer) {
  Decorrelator decorrelator(*subquery, domain, columns);
  if (decorrelator.IsCorrelated(*subquery)) {
    NodePtr attempt = logical::Clone(*subquery, columns);
    if (ExprList pulled; decorrelator.PullUp(attempt, pulled)) {
      subquery = std::move(attempt);
      join.conditions.insert(join.conditions.end(), pulled.begin(), pulled.end());
    } else {
      join.AddNullSafeKeys(decorrelator.outer_columns(), decorrelator.PushDomain(subquery));
    }
  }
  outer = logical::MakeJoin(std::move(join), std::move(outer), std::move(subquery));
}

ExprPtr JoinScalarSubquery(NodePtr subquery, const Node& domain, logical::Columns& columns, NodePtr& outer) {
  // The usual kind, an aggregate of the rows that equal something outside, is one grouping and an outer join.
  const auto* project = subquery->As<logical::Project>();
  const auto* aggregate = project != nullptr ? subquery->input().As<logical::Aggregate>() : nullptr;
  Decorrelator decorrelator(*subquery, domain, columns);
  if (aggregate != nullptr && aggregate->keys.empty() && decorrelator.IsCorrelated(*subquery)) {
    NodePtr attempt = logical::Clone(subquery->input(), columns);
    ExprList below;
    logical::Join join{JoinKind::kLeft};
    if (decorrelator.PullUp(attempt->inputs[0], below) && !decorrelator.IsCorrelated(*attempt) &&
        decorrelator.GroupAlsoBy(below, *attempt->As<logical::Aggregate>(), join.conditions)) {
      outer = logical::MakeJoin(std::move(join), std::move(outer), std::move(attempt));
      return AfterOuterJoin(project->projections[0][0], *aggregate);
    }
  }
  ExprPtr value = columns.Reference(subquery->outputs()[0]);
  JoinSubquery({JoinKind::kSingle}, std::move(subquery), domain, columns, outer);
  return value;
}

}  // namespace trawl::fe
